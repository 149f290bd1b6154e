// Marks the end of a run: all that the visitor did before `data.asked` is now on the page.
export default function ({ data }) {
  window.linregAnswered?.(data.asked);
}
