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

// Loads plotly.js once for the visit, while Python fits, and draws the Copy link button.
export default function ({ data, parentElement }) {
  if (!document.getElementById("linreg-plotly")) {
    keepOneEntryPerAction();
    const { resolve } = (window.linregPlotly ??= Promise.withResolvers());
    document.head.append(Object.assign(document.createElement("script"), { id: "linreg-plotly", src: data.plotly, onload: resolve }));
  }
  const button = parentElement.querySelector("button");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(location.href);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy link"), 1500);
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      prompt("Copy this link", location.href);
    }
  };
}
