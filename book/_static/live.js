// Lets a reader edit the cells that are tagged `live`, and run them in the page.

{
  const STATIC = new URL(".", document.currentScript.src);
  const [chapter, file] = location.pathname.split("/").slice(-2);
  const page = file.replace(/\.html$/, "");
  const FROM_DISK =
    "A browser runs no Python on a page that was opened as a file. Serve the site with " +
    "“python3 -m http.server -b 127.0.0.1 -d _build/html”, and open the address that it prints.";
  const cells = [];
  let worker = null;
  let running = null;

  const make = (tag, className, textContent = "") =>
    Object.assign(document.createElement(tag), { className, textContent });
  const button = (words, onclick) =>
    Object.assign(make("button", "", words), { type: "button", onclick });

  /** A browser may refuse to store anything. */
  const stored = (action) => {
    try {
      return action(localStorage) ?? null;
    } catch {
      return undefined;
    }
  };

  function show(cell, { text = "", error = "" }) {
    cell.box.classList.add("has-run");
    cell.output.replaceChildren(text, make("span", "live-error", error));
    cell.status.textContent = error ? "It stopped with an error." : "Done.";
  }

  function end(words) {
    if (words) running.status.textContent = words;
    running.run.textContent = "Run";
    running = null;
  }

  function stop(words) {
    worker.terminate();
    worker = null;
    end(words);
  }

  function run(cell) {
    if (location.protocol === "file:") return show(cell, { error: FROM_DISK });
    if (running) stop("Stopped.");
    // An exercise's solution is no part of what later cells build on.
    const chain = [...cells.slice(0, cells.indexOf(cell)).filter((c) => !c.isSolution), cell];
    running = cell;
    cell.run.textContent = "Stop";
    cell.status.textContent = worker ? "Running…" : "Loading Python, about 19 MB…";
    worker ??= new Worker(new URL("python_worker.js", STATIC), { type: "module" });
    worker.onerror = () => running && stop("Python could not be loaded. Press Run to try again.");
    worker.onmessage = ({ data }) => {
      if (data.started) cell.status.textContent = "Running…";
      else if (data.broken) stop(`Python broke off (${data.broken}). Press Run to try again.`);
      else {
        const failed = chain[data.cell];
        if (failed !== cell) show(failed, data);
        const before = `Cell ${data.cell + 1}, further up, must run first.\n`;
        show(cell, failed === cell ? data : { error: before + data.error });
        end();
      }
    };
    worker.postMessage({ chapter, cells: chain.map((one) => one.editor.read()) });
  }

  function bringToLife(box) {
    const listing = box.querySelector(".cell_input .highlight");
    const original = listing.querySelector("pre").textContent.trimEnd();
    const id = [...box.classList].find((name) => name.startsWith("tag_id-"));
    const key = `recbook:${STATIC.pathname}${chapter}/${page}:${id}`;
    const cell = { box, isSolution: box.classList.contains("tag_solution") };
    const number = cells.filter((one) => !one.isSolution).length + 1;
    const reset = button("Reset", () => {
      cell.editor.write(original);
      cell.editor.focus();
      box.classList.remove("has-run");
      cell.output.replaceChildren();
      cell.status.textContent = "Undo (Ctrl+Z) brings your code back.";
    });
    const keep = () => {
      const code = cell.editor.read();
      reset.hidden = code === original;
      const kept = stored((all) => (reset.hidden ? all.removeItem(key) : all.setItem(key, code)));
      if (kept === undefined) cell.status.textContent = "This browser will not keep your code.";
    };
    const frame = make("div", "live mathjax_ignore");
    // The theme takes the arrow keys for turning the page.
    frame.addEventListener("keydown", (event) => event.stopPropagation());
    cell.editor = recbookEditor.open({
      parent: frame,
      code: stored((all) => all.getItem(key)) ?? original,
      label: `Python, cell ${number}`,
      onRun: () => run(cell),
      onChange: keep,
    });
    reset.hidden = cell.editor.read() === original;
    cell.run = button("Run", () => (running === cell ? stop("Stopped.") : run(cell)));
    cell.status = make("span", "live-status");
    cell.output = make("pre", "live-output");
    cell.status.setAttribute("role", "status");
    cell.output.setAttribute("aria-live", "polite");
    const bar = make("div", "live-bar");
    bar.append(cell.run, reset, cell.status, make("span", "live-number", `cell ${number}`));
    frame.append(bar, cell.output);
    listing.replaceWith(frame);
    cells.push(cell);
  }

  function download() {
    const code = cells.map((cell) => `# %%\n${cell.editor.read()}\n`).join("\n");
    const href = URL.createObjectURL(new Blob([code], { type: "text/x-python" }));
    Object.assign(document.createElement("a"), { href, download: `${chapter}_${page}.py` }).click();
  }

  const boxes = [...document.querySelectorAll(".cell.tag_live")];
  const start = () => {
    boxes.forEach(bringToLife);
    const words =
      "You can edit the code on this page wherever it has a Run button. Run, or Shift+Enter, " +
      "runs it in your browser, after the cells above it. This browser keeps your changes. ";
    const note = make("p", "live-note", words);
    note.append(button("Download my code", download));
    boxes.find((box) => !box.querySelector("details")).before(note);
  };
  if (boxes.length) {
    const src = new URL("python/editor.js", STATIC);
    document.head.append(Object.assign(document.createElement("script"), { src, onload: start }));
  }
}
