// Each element with `data-view` shades the article's cells while it is pointed at or has the focus.
const views = JSON.parse(document.getElementById("views").textContent);
const targets = [...document.querySelectorAll("[data-view]")];
const cells = [...document.querySelectorAll(".cell")];
const matrix = document.getElementById("matrix");
let kept, shown, shaded = [];

function show(target) {
  const view = views[target.dataset.view];
  shown?.classList.remove("shown");
  (shown = target).classList.add("shown");
  shaded.forEach((cell) => cell.style.removeProperty("--shade"));
  shaded = cells.slice(view.start, view.start + view.shades.length);
  shaded.forEach((cell, i) => cell.style.setProperty("--shade", view.shades[i]));
  document.body.className = view.kind;
  document.getElementById("note").textContent = view.note;
  if (matrix) drawMatrix(view);
  // A word's attention may be out of sight. Sentences stay where they are, under the pointer.
  // Not on loading, since Chrome would then start the Tab order from the cell.
  if (target.matches("button.attention:is(:hover, :focus)")) {
    shaded[view.shades.indexOf(1)]?.scrollIntoView({ block: "nearest" });
  }
}

// The attention within the window of the sentence that is shown, with its row outlined.
function drawMatrix({ start, shades: { length } }) {
  const pen = matrix.getContext("2d"), size = matrix.width / length, style = getComputedStyle(matrix);
  pen.clearRect(0, 0, matrix.width, matrix.height);
  pen.fillStyle = `rgb(${style.getPropertyValue("--attention")})`;
  views.slice(start, start + length).forEach((view, row) => view.shades.forEach((shade, i) => {
    pen.globalAlpha = shade;
    pen.fillRect((view.start + i - start) * size, row * size, size, size);
  }));
  Object.assign(pen, { globalAlpha: 1, lineWidth: 3, strokeStyle: style.color });
  pen.strokeRect(0, (shown.dataset.view - start) * size, matrix.width, size);
  document.getElementById("window").textContent = `${start + 1} to ${start + length}`;
}

// The one that is kept is the only tab stop, and is shown again when the pointer leaves.
function keep(target) {
  if (kept) kept.tabIndex = -1;
  (kept = target).tabIndex = 0;
  show(target);
}

targets.forEach((target, i) => {
  target.tabIndex = -1;
  target.onpointerenter = () => show(target);
  target.onfocus = () => keep(target);
  target.onclick = () => target.focus(); // Safari does not focus a button that is clicked
  target.onkeydown = (event) => {
    const moves = { ArrowLeft: i - 1, ArrowUp: i - 1, ArrowRight: i + 1, ArrowDown: i + 1 };
    const next = targets[{ ...moves, Home: 0, End: targets.length - 1 }[event.key]];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
  };
});

if (targets.length) {
  document.querySelector("[role=toolbar]").onpointerleave = () => show(kept);
  keep(document.querySelector('[data-view="0"]'));
}
