// Making elements. Text goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";

const find = (selector) => root.querySelector(selector);

/** Append an HTML element with these properties. */
function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Append an SVG element with these attributes. */
function shape(parent, tag, attributes = {}, text = "") {
  const element = setAttributes(document.createElementNS(SVG, tag), attributes);
  element.textContent = text;
  return parent.appendChild(element);
}

/** Append a line through points given as [x, y]. */
function line(parent, points, className) {
  return shape(parent, "polyline", { points: points.join(" "), class: className });
}

/** Append a rounded number, which keeps its exact value in the markup. */
function number(parent, value, digits = 2) {
  const rounded = Number(value.toFixed(digits)).toFixed(digits); // twice, so that -0.00 is 0.00
  return add(parent, "data", { value, textContent: rounded.replace("-", "−") });
}

/** Append a table row with a heading. Its cells are text or numbers. */
function row(body, heading, cells, digits = 2) {
  const made = add(body, "tr");
  add(made, "th", { scope: "row", textContent: heading });
  for (const cell of cells) {
    if (typeof cell === "number") number(add(made, "td"), cell, digits);
    else add(made, "td", { textContent: cell });
  }
  return made;
}

/** Empty the element that matches, and return it. */
function cleared(selector) {
  const element = find(selector);
  element.replaceChildren();
  return element;
}

/** Tint an element in proportion to a share between 0 and 1. */
function shade(element, share) {
  element.classList.add("shaded");
  element.style.setProperty("--share", Math.min(1, Math.max(0, share)));
}

parts.dom = { find, add, setAttributes, shape, line, number, row, cleared, shade };
