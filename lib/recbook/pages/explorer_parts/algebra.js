// The little linear algebra that the models need. A matrix is an array of rows.

const range = (length) => Array.from({ length }, (_, n) => n);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const argmax = (values) => values.indexOf(Math.max(...values));
const scaled = (x, factor) => Array.from(x, (value) => value * factor);
const plus = (x, y, factor = 1) => Array.from(x, (value, n) => value + factor * y[n]);
const transpose = (matrix) => range(matrix[0].length).map((n) => matrix.map((row) => row[n]));
const times = (matrix, x) => matrix.map((row) => dot(row, x));
const norm = (x) => Math.sqrt(dot(x, x));
const unit = (x) => scaled(x, 1 / Math.max(norm(x), 1e-12));

/** Cut a flat list into rows. */
function rowsOf(values, width) {
  return range(values.length / width).map((n) => values.slice(n * width, (n + 1) * width));
}

/** The dot product of the first `length` entries. */
function dot(x, y, length = x.length) {
  let total = 0;
  for (let n = 0; n < length; n++) total += x[n] * y[n];
  return total;
}

/** The sum of the rows, each times its weight: `weights @ rows`. */
function combine(weights, rows) {
  const total = new Array(rows[0].length).fill(0);
  rows.forEach((row, r) => {
    for (let n = 0; n < total.length; n++) total[n] += weights[r] * row[n];
  });
  return total;
}

/** The sum of weight × row rowᵀ over the rows, plus `ridge` on the diagonal. */
function gram(rows, weights, ridge) {
  const columns = transpose(rows);
  return columns.map((column, a) => {
    const weighted = column.map((value, r) => value * weights[r]);
    return columns.map((other, b) => dot(weighted, other) + (a === b ? ridge : 0));
  });
}

/** A function that solves `matrix` x = b, for a positive definite matrix, by Cholesky's method. */
function solver(matrix) {
  const size = matrix.length;
  const lower = matrix.map(() => new Float64Array(size));
  for (let a = 0; a < size; a++) {
    for (let b = 0; b <= a; b++) {
      const rest = matrix[a][b] - dot(lower[a], lower[b], b);
      lower[a][b] = a === b ? Math.sqrt(rest) : rest / lower[b][b];
    }
  }
  return (right) => {
    const x = Float64Array.from(right);
    for (let a = 0; a < size; a++) x[a] = (x[a] - dot(lower[a], x, a)) / lower[a][a];
    for (let a = size - 1; a >= 0; a--) {
      x[a] /= lower[a][a];
      for (let b = 0; b < a; b++) x[b] -= lower[a][b] * x[a];
    }
    return Array.from(x);
  };
}

parts.algebra = {
  range,
  sum,
  argmax,
  scaled,
  plus,
  transpose,
  times,
  norm,
  unit,
  rowsOf,
  dot,
  combine,
  gram,
  solver,
};
