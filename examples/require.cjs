// node examples/require.cjs (Node 20.19, 22.12 or later)
const { Bitmap } = require("triecube");

const monday = Bitmap.from([1, 2]);
const tuesday = Bitmap.from([2, 3]);
console.log(`${monday.union(tuesday).size} users`);
