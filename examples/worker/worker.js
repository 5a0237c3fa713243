importScripts("../../dist/triecube-cube.min.js");

self.onmessage = async ({ data: file }) => {
  try {
    // In IndexedDB, the cube survives a reload.
    const db = await triecube.open(triecube.indexedDbStore("example"));
    await db.build(file, { model: { name: "events", distinct: ["user_id"] }, replace: "all" });
    const { rows } = await db.query("select count(distinct user_id) as users from events");
    postMessage(`${rows[0].users} users`);
  } catch (error) {
    postMessage(error.message);
  }
};
