// Hands the sliders' position to the scene of the same name, whichever of the two arrives first.
export default function ({ data }) {
  const view = ((window.linregViews ??= {})[data.name] ??= {});
  view.position = data;
  view.sync?.();
}
