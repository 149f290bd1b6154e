// Loads plotly.js once for the visit, while Python fits, and draws the Copy link button.
export default function ({ data, parentElement }) {
  if (!document.getElementById("linreg-plotly")) {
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
