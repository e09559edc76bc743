// Python runs here, apart from the page, so that the page can end it at any time.

import { loadPyodide } from "./python/pyodide.mjs";

async function bytes(name) {
  const response = await fetch(new URL(`python/${name}`, import.meta.url));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response.arrayBuffer();
}

async function start() {
  const [python, numpy, course] = await Promise.all([
    loadPyodide(),
    bytes("numpy.whl"),
    bytes("course.zip"),
  ]);
  python.unpackArchive(numpy, "zip", { extractDir: "/course" });
  python.unpackArchive(course, "zip", { extractDir: "/course" });
  python.runPython("import sys; sys.path.append('/course'); import numpy");
  return python.pyimport("in_the_page").run;
}

const ready = start();

self.onmessage = async ({ data: { chapter, cells } }) => {
  try {
    const run = await ready;
    postMessage({ started: true });
    postMessage(JSON.parse(run(chapter, JSON.stringify(cells))));
  } catch (error) {
    postMessage({ broken: String(error) });
  }
};
