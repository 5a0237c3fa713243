// The explorer's page. It is drawn from three things: the address, the cubes that there are, and the jobs.
import { render } from "preact";
import { asksServer } from "./backend/server.ts";
import { act } from "./state/actions.ts";
import { watchCatalog } from "./state/catalog.ts";
import { choose } from "./state/draft.ts";
import { droppedFiles } from "./state/dropped-files.ts";
import { App } from "./views/app.tsx";

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const { dataTransfer } = event;
  if (!dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  if (asksServer) return;
  const listing = droppedFiles(dataTransfer).then((files) => {
    if (files.length === 0) throw new Error("The folder is empty.");
    return files;
  });
  act("Listing the files", () => listing, choose);
});

watchCatalog();
document.body.replaceChildren();
render(<App />, document.body);
