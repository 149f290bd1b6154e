// Streamlit rewrites the address up to three times for one click, passing through views that were
// never shown. Only the first rewrite after an action adds to the history, so one Back undoes it.
function keepOneEntryPerAction() {
  let acted = false;
  for (const type of ["pointerdown", "click", "keydown", "change"]) addEventListener(type, () => (acted = true), true);
  const push = history.pushState;
  history.pushState = (...entry) => {
    (acted ? push : history.replaceState).apply(history, entry);
    acted = false;
  };
}

// A value that is typed or slid reaches Python a moment later, and the files and the address later
// still. This hands over what is waiting, and resolves when a whole run has followed it.
function caughtUp() {
  if (document.activeElement?.matches("input, textarea")) document.activeElement.blur();
  for (const view of Object.values(window.linregViews ?? {})) if (view.live?.resting) view.live.rest();
  const earlier = window.linregAnswered;
  let idleSeconds = 0;
  const ask = () => {
    idleSeconds = 0;
    window.linregAsk((window.linregAsked = Date.now()));
  };
  window.linregAsked = Infinity;
  setTimeout(ask, 30);
  // Of two runs that start together, Streamlit may keep the older one's values. Then no answer comes.
  const watch = setInterval(() => {
    idleSeconds = document.querySelector("[data-test-script-state=notRunning]") ? idleSeconds + 1 : 0;
    if (idleSeconds > 2) ask();
  }, 1000);
  return new Promise((resolve) => {
    window.linregAnswered = (answered) => {
      earlier?.(answered);
      // Only the last question counts, since each run replaces the files of the one before.
      if (answered !== window.linregAsked) return;
      clearInterval(watch);
      window.linregAnswered = null;
      setTimeout(resolve, 30);
    };
  });
}

// A download waits for that. It goes by the press, since the button may move before the release.
function holdDownloads() {
  const find = (event) => event.isTrusted && event.target.closest?.('[data-testid="stDownloadButton"] button');
  const keyOf = (button) => [...button.closest('[data-testid="stElementContainer"]').classList].find((name) => name.startsWith("st-key-"));
  const download = (key) => caughtUp().then(() => document.querySelector(`.${key} button`)?.click());
  let pressed = null;
  addEventListener("pointerdown", (event) => (pressed = event.button === 0 && find(event) && { key: keyOf(find(event)), x: event.x, y: event.y }), true);
  addEventListener("pointerup", (event) => pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) < 30 && download(pressed.key), true);
  addEventListener("click", (event) => {
    if (!find(event)) return;
    event.stopPropagation();
    if (!event.detail) download(keyOf(find(event))); // from the keyboard
  }, true);
}

// Loads plotly.js once for the visit, while Python fits, and draws the Copy link button.
export default function ({ data, parentElement, setStateValue }) {
  window.linregAsk = (asked) => setStateValue("asked", asked);
  if (!document.getElementById("linreg-plotly")) {
    keepOneEntryPerAction();
    holdDownloads();
    const { resolve } = (window.linregPlotly ??= Promise.withResolvers());
    document.head.append(Object.assign(document.createElement("script"), { id: "linreg-plotly", src: data.plotly, onload: resolve }));
  }
  const button = parentElement.querySelector("button");
  button.onclick = async () => {
    const link = caughtUp().then(() => location.href);
    try {
      // A promise, because browsers let a page write to the clipboard only during the click.
      const text = link.then((href) => new Blob([href], { type: "text/plain" }));
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy link"), 1500);
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      prompt("Copy this link", await link);
    }
  };
}
