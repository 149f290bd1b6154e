// Hands the work that the server holds to copy.js, whichever of the two arrives first.
export default function ({ data }) {
  window.linregHeld = data;
  dispatchEvent(new Event("linreg-held"));
}
