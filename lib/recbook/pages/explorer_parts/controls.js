// Controls that are bound to a field of the state. Each works by mouse, touch and keyboard.

const { add } = parts.dom;
const FRAME = 60; // ms between the steps of an animation
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Without this, Back lets the browser refill a control with a value that the state does not have.
const NOT_REFILLED = { autocomplete: "off" };

function button(parent, textContent, onclick, properties = {}) {
  return add(parent, "button", { type: "button", textContent, onclick, ...properties });
}

/** A slider over the options of a `choice` field. */
function slider(parent, state, name, title, describe = String) {
  const { options } = state.schema[name];
  const label = add(parent, "label", { className: "slider" });
  const caption = add(label, "span", { textContent: `${title}: ` });
  const shown = add(caption, "b");
  const range = { type: "range", name, min: 0, max: options.length - 1, ariaLabel: title };
  const input = add(label, "input", { ...range, ...NOT_REFILLED });
  input.oninput = () => state.set({ [name]: options[input.value] });
  state.watch((now) => {
    input.value = options.indexOf(now[name]);
    shown.textContent = describe(now[name]);
    input.ariaValueText = shown.textContent;
  });
}

/** A drop-down list. `options` holds pairs of a value and its text. */
function menu(parent, options, onchoice, properties) {
  const select = add(parent, "select", { ...properties, ...NOT_REFILLED });
  for (const [value, textContent] of options) add(select, "option", { value, textContent });
  select.onchange = () => onchoice(select.value);
  return select;
}

/** A button that switches one entry of a `cells` field between 0 and 1. */
function toggle(parent, state, name, index, ariaLabel) {
  const flip = () => state.set({ [name]: state.now[name].with(index, 1 - state.now[name][index]) });
  const made = button(parent, "", flip, { ariaLabel, className: "toggle" });
  state.watch((now) => {
    made.ariaPressed = String(now[name][index] === 1);
    made.textContent = now[name][index] ? "✓" : "";
  });
}

/** Buttons that advance the `count` field `steps`, by one or by `stride` in each frame. */
function player(parent, state, { stride = 1, step = "Step", play = "Play" } = {}) {
  const { most } = state.schema.steps;
  let timer = null;

  function advance(by) {
    state.set({ steps: Math.min(most, state.now.steps + by) });
    if (state.now.steps === most || !root.isConnected) pause();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    playing.textContent = play;
    root.ariaBusy = "false";
  }

  function start() {
    if (state.now.steps === most) state.set({ steps: 0 });
    timer = setInterval(() => advance(stride), FRAME);
    playing.textContent = "Pause";
    root.ariaBusy = "true"; // or a screen reader would read out every frame
  }

  const whenPaused = (action) => () => {
    pause();
    action();
  };
  const actions = {
    [step]: () => advance(1),
    "To the end": () => advance(most),
    Rewind: () => state.set({ steps: 0 }),
    Reset: state.reset,
  };
  const playing = button(parent, play, () => (timer === null ? start() : pause()));
  for (const [text, action] of Object.entries(actions)) button(parent, text, whenPaused(action));
}

/** Call `onDrag(event)` as the element is dragged, and `onArrow([right, down])` for its keys. */
function movable(element, onDrag, onArrow) {
  element.classList.add("movable");
  // Not every browser applies touch-action to the parts of a drawing.
  element.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  element.addEventListener("pointerdown", (down) => {
    down.preventDefault();
    element.focus({ preventScroll: true });
    // On the window, because an element loses its hold on the pointer when a list moves it.
    const dragging = new AbortController();
    const { signal } = dragging;
    window.addEventListener("pointermove", onDrag, { signal });
    for (const end of ["pointerup", "pointercancel"]) {
      window.addEventListener(end, () => dragging.abort(), { signal });
    }
  });
  element.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    onArrow(ARROWS[event.key]);
  });
}

parts.controls = { NOT_REFILLED, button, slider, menu, toggle, player, movable };
