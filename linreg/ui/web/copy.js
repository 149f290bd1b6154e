// Keeps a copy of the visitor's work for this tab, and gives it to each new session.
// sessionStorage, which ends with the tab, has the record and the keys. IndexedDB, which all tabs
// share, has the encrypted files. localStorage has a lease for each tab, naming the files it needs.
const ITEM = "linreg-copy", LEASE = "linreg-lease-";
// How long a lease lasts. An open tab may be frozen, and a reload takes long while the server is away.
const OPEN = 7 * 24 * 3600e3, LEFT = 15e3, LEFT_OFFLINE = 3600e3;
const NOTHING = { record: "", keys: [] };
let python, kept = NOTHING, id = LEASE + Math.random().toString(36).slice(2), left = false;
let returnedTo, unsent, reconnected, tried, fetched, noted = true, queue = Promise.resolve();

const app = () => document.querySelector("[data-test-connection-state]");
const connected = () => app().dataset.testConnectionState === "CONNECTED";
const inTurn = (job) => (queue = queue.then(job).catch(console.warn));
const done = (request, event) => new Promise((resolve, reject) => {
  request[event] = resolve;
  request.onerror = request.onabort = () => reject(request.error);
});

async function files(mode, act) {
  const opening = indexedDB.open(ITEM);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  await done(opening, "onsuccess");
  const transaction = opening.result.transaction("files", mode), request = act(transaction.objectStore("files"));
  await done(transaction, "oncomplete").finally(() => opening.result.close());
  return request.result;
}

function lease(time) {
  if (kept.record) localStorage.setItem(id, JSON.stringify({ until: Date.now() + time, left, names: kept.keys.map(([name]) => name) }));
  else localStorage.removeItem(id);
}

// A tab that is reopened after its lease has run out gets nothing. A duplicated tab takes a lease of its own.
function recall() {
  const found = JSON.parse(sessionStorage.getItem(ITEM)), old = found && JSON.parse(localStorage.getItem(found.id));
  if (!(old?.until > performance.timeOrigin)) return sessionStorage.removeItem(ITEM);
  if (old.left || document.wasDiscarded) id = found.id;
  note(found);
}

function note({ record, keys }) {
  kept = { record, keys };
  sessionStorage.removeItem(ITEM);
  lease(OPEN);
  if (record) sessionStorage.setItem(ITEM, JSON.stringify({ id, ...kept }));
}

const leases = () => Object.keys(localStorage).filter((name) => name.startsWith(LEASE)).map((name) => [name, JSON.parse(localStorage.getItem(name))]);

async function sweep() {
  for (const [name, { until }] of leases()) if (until < Date.now()) localStorage.removeItem(name);
  for (const name of await files("readonly", (store) => store.getAllKeys()))
    if (!leases().some(([, { names }]) => names.includes(name))) await files("readwrite", (store) => store.delete(name));
}

async function giveBack() {
  const { address } = python.data;
  if (returnedTo === address) return;
  unsent = kept.record;
  const put = async (name, body, headers) => {
    const response = await fetch(`${address}/${name}`, { method: "PUT", body, headers });
    if (response.status === 404 || response.status >= 500) throw new Error("The session is out of reach.");
    return response.ok ? response.json() : {};
  };
  for (const [name, key] of kept.keys) {
    const file = await files("readonly", (store) => store.get(name)).catch(() => null);
    if (file) await put(name, file, { "X-Key": key });
  }
  const { awaited } = await put("record", kept.record);
  returnedTo = address;
  if (kept.record && !awaited) python.setTriggerValue("returned", true);
}

async function keep() {
  const held = window.linregHeld;
  // A session that has not had the copy yet holds nothing, and must not wipe it.
  if (held?.address !== python.data.address || (unsent && !held.restored)) return;
  let failed = false;
  try {
    if (held.record !== kept.record || `${held.keys}` !== `${kept.keys}`) {
      noted = false;
      note(held);
      noted = true;
    }
    // Files are tried once, and once more after each lost connection.
    const wanted = `${held.keys} ${reconnected}`;
    if (wanted !== tried) fetched = sweep().then(() => fetchMissing(held));
    tried = wanted;
    await fetched;
  } catch {
    failed = true;
  }
  failed = (failed || !noted) && held.record !== "";
  // Said once for each run that does not know, as a page switch makes Python forget it.
  if (failed !== held.refused) python.setStateValue("refused", (held.refused = failed));
}

async function fetchMissing({ address, keys }) {
  for (const [name] of keys) {
    if (await files("readonly", (store) => store.count(name))) continue;
    const response = await fetch(`${address}/${name}`);
    if (!response.ok) throw new Error("The file is gone.");
    const file = await response.blob();
    await files("readwrite", (store) => store.put(file, name));
  }
}

// Streamlit does not run the page after reconnecting, so nobody would learn that the session is new.
function reconnect() {
  if (!connected()) return;
  const serials = Object.values(window.linregViews ?? {}).map((view) => view.position?.serial ?? 0);
  document.documentElement.classList.add("linreg-resuming");
  setTimeout(() => python.setStateValue("reconnected", { at: (reconnected = Date.now()), answered: Math.max(0, ...serials) }));
}

const sync = () => inTurn(() => giveBack().then(keep));

function start() {
  inTurn(recall);
  inTurn(sweep);
  const renew = () => ((left = false), lease(OPEN));
  addEventListener("linreg-held", () => {
    document.documentElement.classList.remove("linreg-resuming");
    sync();
  });
  addEventListener("pagehide", () => kept.record && ((left = true), lease(connected() && navigator.onLine ? LEFT : LEFT_OFFLINE)));
  addEventListener("pageshow", () => inTurn(renew));
  setInterval(() => {
    if (connected()) sync();
    if (!left) inTurn(() => (renew(), leases().some(([, { until }]) => until < Date.now()) && sweep()));
  }, 5e3);
  new MutationObserver(reconnect).observe(app(), { attributeFilter: ["data-test-connection-state"] });
  // An uploader also reports itself empty while one file replaces another, so only the click tells.
  addEventListener("click", ({ target }) => {
    const button = target.closest?.('[data-testid="stFileChip"]:not([aria-invalid]) button[aria-label^="Remove"]');
    const place = button?.closest('[class*="st-key-uploader_"]')?.className.match(/st-key-uploader_(\w+)/)[1];
    if (place) python.setTriggerValue("unlisted", place);
  }, true);
}

export default function (component) {
  if (!python) start();
  python = component;
  sync();
}
