// A scene on the page. It shows what Python computed for each slider position and computes nothing.

const REST_MS = 200;

function nearest(values, value) {
  return values.reduce((best, v, i) => (Math.abs(v - value) < Math.abs(values[best] - value) ? i : best), 0);
}

class Live {
  // `report(texts)` tells Python the sliders' values. Without it, a typed value takes the nearest stop.
  constructor(parent, report) {
    this.report = report;
    this.root = element("div", "linreg-live", parent);
    for (const part of ["controls", "readouts", "verdict", "charts", "lines"]) this[part] = element("div", part, this.root);
    this.complaint = Object.assign(document.createElement("div"), { className: "complaint", role: "alert" });
    this.plots = [];
  }

  // `behind` says that Python has yet to answer the last release.
  load(json, position, behind = false) {
    this.scene = parse(json);
    const { sliders, charts, readouts, lines, columns, oneAtATime } = this.scene;
    this.root.classList.toggle("one-at-a-time", oneAtATime);
    while (this.plots.length > charts.length) this.plots.pop().remove();
    while (this.plots.length < charts.length) this.plots.push(new Plot(this.charts));
    // Keep the controls where they are the same, so that focus stays too.
    const controls = JSON.stringify(sliders);
    // Each release of such sliders brings a new scene, by which time the hand may be on the next.
    const ahead = oneAtATime && controls === this.builtControls && (behind || this.held || this.resting) && this.values;
    if (controls !== this.builtControls) {
      for (const row of this.root.querySelectorAll(".slider")) row.remove();
      this.inputs = sliders.map((slider, i) => this.addSlider(slider, i));
      this.controls.append(this.complaint);
    }
    this.builtControls = controls;
    this.readouts.replaceChildren();
    this.lines.replaceChildren();
    this.outputs = [...readouts.map((text) => this.addText(text, this.readouts)), ...lines.map((text) => this.addText(text, this.lines))];
    this.charts.style.setProperty("--columns", columns);
    this.followPointer(sliders.findIndex((slider) => slider.followsPointer));
    this.take(position);
    this.starts = position.values;
    if (ahead) this.values = ahead;
    this.write();
    this.plots.forEach((plot, c) => plot.prepare(charts[c]));
    this.drawInTurn(this.scene);
  }

  // A chart a frame, so that the first is on screen before the rest are drawn.
  async drawInTurn(sweep) {
    this.root.ariaBusy = true;
    for (const [c, chart] of sweep.charts.entries()) {
      const { scene, indexes } = this.write();
      // A typed value's scene supplies only the moving traces.
      const traces = chart.traces.map((trace, t) => stillTrace(moves(trace) ? scene.charts[c].traces[t] : trace, indexes));
      this.plots[c].draw(chart, traces);
      await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
      if (this.scene !== sweep) return;
    }
    this.root.ariaBusy = false;
  }

  addSlider(slider, i) {
    const row = element("div", "slider", this.scene.oneAtATime ? this.plots[i].box : this.controls);
    element("span", "name", row, slider.label);
    const track = element("div", "track", row);
    const range = Object.assign(element("input", "", track), { type: "range", min: 0, max: slider.values.length - 1, ariaLabel: slider.label });
    for (const end of slider.ends) element("small", "", track, end);
    const box = Object.assign(element("input", "box", row), { type: "text", ariaLabel: `${slider.label}, exact value` });
    range.oninput = () => this.slide(i, slider.values[range.value]);
    range.onpointerdown = () => (this.held = true);
    range.onpointerup = range.onpointercancel = range.onchange = () => this.release();
    box.onchange = () => {
      if (this.report) return this.report(this.texts().with(i, box.value));
      const typed = parseFloat(box.value.replace(",", "."));
      this.slide(i, Number.isNaN(typed) ? this.values[i] : typed);
      this.release();
    };
    for (const [label, value] of Object.entries(slider.marks)) {
      element("button", "", row, label).onclick = () => (this.slide(i, value), this.release());
    }
    return { range, box };
  }

  addText({ label, color }, parent) {
    const item = element("div", "", parent);
    if (color) item.style.borderColor = shade(color);
    element("span", "label", item, label);
    return element("span", "value", item);
  }

  // The point follows the pointer until it is clicked or typed. Then only a click moves it.
  followPointer(i) {
    const plot = this.plots[0];
    plot.stage.onpointermove = plot.stage.onpointerdown = i < 0 ? null : (event) => {
      const x = plot.pointedX(event), clicked = event.type === "pointerdown";
      if (x === null || (this.chosen[i] && !clicked)) return;
      this.chosen[i] = clicked;
      this.slide(i, x);
      this.release(clicked);
    };
  }

  take({ values, exact, chosen = [], complaint = "" }) {
    this.chosen = chosen;
    this.complaint.textContent = complaint;
    this.values = values;
    this.exact = exact ? parse(exact) : null;
    this.reported = String(values);
  }

  // Python's word on the position. The hand comes first.
  place(position) {
    if (this.held || this.resting) return;
    const same = String(position.values) === String(this.values) && !position.exact && !this.exact;
    this.take(position);
    if (same) return this.write();
    this.paint();
    for (const plot of this.plots) plot.settle();
  }

  slide(i, value) {
    clearTimeout(this.resting);
    this.exact = null;
    this.complaint.textContent = "";
    this.values = this.scene.sliders.map(({ values }, n) => values[nearest(values, n === i ? value : this.values[n])]);
    this.paint();
  }

  // Passing the pointer over a chart is not worth an entry in the browser's history, so it is not told.
  release(tell = true) {
    this.held = false;
    clearTimeout(this.resting);
    this.untold = tell;
    this.resting = setTimeout(() => this.rest(), REST_MS);
  }

  rest() {
    clearTimeout(this.resting);
    this.resting = null;
    if (this.held) return;
    if (this.untold && String(this.values) !== this.reported) {
      this.reported = String(this.values);
      this.report?.(this.texts());
    }
    this.untold = false;
    for (const plot of this.plots) plot.settle();
  }

  texts() {
    return this.values.map((value, i) => this.scene.sliders[i].names[value] ?? String(value));
  }

  // The place along the one axis of a scene whose sliders move one at a time.
  positionOf(indexes) {
    const moved = indexes.flatMap((_, i) => (this.values[i] === this.starts[i] ? [] : [i]));
    const i = moved.length > 1 ? indexes.length : (moved[0] ?? 0);
    return this.scene.sliders.slice(0, i).reduce((sum, { values }) => sum + values.length, indexes[i] ?? 0);
  }

  write() {
    const scene = this.exact ?? this.scene;
    let indexes = this.scene.sliders.map(({ values }, i) => nearest(values, this.values[i]));
    this.inputs.forEach(({ range, box }, i) => {
      range.value = indexes[i];
      const value = this.values[i];
      const text = value && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e7) ? value.toExponential() : String(value);
      range.ariaValueText = box.value = this.scene.sliders[i].names[value] ?? text;
    });
    if (this.scene.oneAtATime) indexes = [this.positionOf(indexes)];
    [...scene.readouts, ...scene.lines].forEach(({ texts }, i) => (this.outputs[i].textContent = pick(texts, indexes)[0]));
    this.verdict.textContent = pick(scene.verdict, indexes)[0];
    return { scene, indexes };
  }

  paint() {
    const { scene, indexes } = this.write();
    this.plots.forEach((plot, c) => plot.paint((t) => stillTrace(scene.charts[c].traces[t], indexes)));
  }

  remove() {
    clearTimeout(this.resting);
    this.scene = null;
    for (const plot of this.plots) plot.remove();
    this.root.remove();
  }
}
