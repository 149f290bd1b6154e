// Mounts a scene in Streamlit. The data is one line of header, then the scene.
export default function ({ data, parentElement, setStateValue }) {
  const text = new TextDecoder().decode(data), cut = text.indexOf("\n");
  const header = JSON.parse(text.slice(0, cut));
  const view = ((window.linregViews ??= {})[header.name] ??= {});
  if (view.live?.root.parentElement !== parentElement) {
    view.live?.remove();
    Object.assign(view, { shown: null, serial: 0 });
    view.live = new Live(parentElement, (texts) => setStateValue("released", { texts, scene: view.shown, serial: (view.serial = Date.now()) }));
  }
  const live = view.live;
  view.sync = async () => {
    await (window.linregPlotly ??= Promise.withResolvers()).promise;
    const { position } = view;
    if (view.live !== live || position?.scene !== header.scene) return;
    if (view.shown !== header.scene) live.load(text.slice(cut + 1), position, position.serial < view.serial);
    // A reply to an older release would pull the slider back.
    else if (position.serial >= view.serial) live.place(position);
    view.shown = header.scene;
  };
  view.sync();
  return () => {
    live.remove();
    if (view.live === live) view.live = view.sync = null;
  };
}
