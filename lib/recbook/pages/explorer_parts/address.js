// An explorer's state, kept in the page's address so that it survives reload, Back and sharing.

const PAUSE = 150; // ms between writes; browsers refuse a page that rewrites its address faster

// A field has an initial value, and a `read` that gives undefined for text that it cannot accept.
const fields = {
  choice: (options, initial) => ({
    initial,
    options,
    read: (text) => options.find((option) => String(option) === text),
  }),
  count: (initial, most) => ({
    initial,
    most,
    read: (text) => (/^\d+$/.test(text) && Number(text) <= most ? Number(text) : undefined),
  }),
  text: (initial, longest) => ({ initial, read: (text) => text.slice(0, longest) }),
  numbers: (initial, accepts) => ({
    initial,
    read(text) {
      const values = text ? text.split("_").map(Number) : [];
      return values.every(Number.isFinite) && accepts(values) ? values : undefined;
    },
  }),
  /** A fixed number of whole numbers from 0 to `most`. */
  cells: (initial, most) =>
    fields.numbers(
      initial,
      (values) =>
        values.length === initial.length &&
        values.every((value) => Number.isInteger(value) && value >= 0 && value <= most),
    ),
};

const asText = (value) => (Array.isArray(value) ? value.join("_") : String(value));

/** The explorer's name, with a number if the page has an earlier one of its kind. */
function ownName() {
  const name = root.dataset.explorer;
  const place = [...document.querySelectorAll(`[data-explorer="${name}"]`)].indexOf(root);
  return place > 0 ? `${name}${place + 1}` : name;
}

/** State with these fields. Change it with `set`, and draw it in a function given to `watch`. */
function remember(schema) {
  const prefix = ownName();
  const watchers = [];
  let resting = false;
  let unsaved = false;

  function load() {
    const query = new URLSearchParams(location.search);
    const values = {};
    for (const [name, field] of Object.entries(schema)) {
      const text = query.get(`${prefix}.${name}`);
      values[name] = (text === null ? undefined : field.read(text)) ?? field.initial;
    }
    return values;
  }

  function save() {
    unsaved = resting;
    if (resting) return;
    const address = new URL(location.href);
    for (const [name, field] of Object.entries(schema)) {
      const text = asText(state.now[name]);
      if (text === asText(field.initial)) address.searchParams.delete(`${prefix}.${name}`);
      else address.searchParams.set(`${prefix}.${name}`, text);
    }
    try {
      history.replaceState(history.state, "", address);
    } catch {
      // A sandboxed frame, as some notebook viewers use, has no address to write to.
    }
    resting = true;
    setTimeout(() => {
      resting = false;
      if (unsaved) save();
    }, PAUSE);
  }

  function show(values) {
    state.now = values;
    for (const watcher of watchers) watcher(values);
  }

  const state = {
    schema,
    now: load(),
    set(changes) {
      show({ ...state.now, ...changes });
      save();
    },
    reset() {
      const initials = Object.entries(schema).map(([name, field]) => [name, field.initial]);
      state.set(Object.fromEntries(initials));
    },
    watch(watcher) {
      watchers.push(watcher);
      watcher(state.now);
    },
  };
  window.addEventListener("popstate", () => show(load()));
  return state;
}

parts.address = { fields, remember };
