// Chooses the screen from the address and the cubes that there are.
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { SERVED } from "../backend/protocol.ts";
import { asksServer, password } from "../backend/server.ts";
import { Button, Card, Hint, Problem, Select } from "../components/controls.tsx";
import { deleteCube } from "../state/actions.ts";
import { change, goTo, unreadablePart, view } from "../state/address.ts";
import {
  browserCubes,
  type Entry,
  entries,
  entryAt,
  entryKey,
  isDamaged,
  isServed,
  servedCubes,
} from "../state/catalog.ts";
import { ADD_TAB } from "../state/draft.ts";
import { AddScreen } from "./add/add-screen.tsx";
import { CubeScreen } from "./cube-screen.tsx";
import { Notices, RunningJobs } from "./notices.tsx";
import { SignIn } from "./sign-in.tsx";

const LISTINGS = [servedCubes, browserCubes];

const entryLabel = (entry: Entry): string =>
  entry.name + (isDamaged(entry) ? " (damaged)" : isServed(entry) && !asksServer ? " (served)" : "");

function Toolbar(): JSX.Element {
  const current = view.value.tab === ADD_TAB ? undefined : entryAt(view.value.cube);
  const options = entries.value.map((entry) => [entryKey(entry), entryLabel(entry)] as const);
  return (
    <div class="controls">
      {options.length > 0 && (
        <Select<string | undefined>
          bare
          label="Cube"
          options={current ? options : [[undefined, "Choose a cube"], ...options]}
          value={current && entryKey(current)}
          onChange={(cube) => goTo({ cube })}
        />
      )}
      {!asksServer && view.value.tab !== ADD_TAB && <Button onClick={() => change({ tab: ADD_TAB })}>Add data</Button>}
    </div>
  );
}

/** Why a store could not be listed. */
const ListingProblems = (): JSX.Element => (
  <>
    {LISTINGS.map(
      (listing, i) =>
        listing.state.value.problem && (
          <div key={i} class="unanswered">
            <Problem>{listing.state.value.problem}</Problem>
            <Button onClick={() => listing.reload()}>Try again</Button>
          </div>
        ),
    )}
  </>
);

/** With no cube in the address, the first one is put there. */
function FirstScreen({ isLoading, hasFailed }: { isLoading: boolean; hasFailed: boolean }): JSX.Element | null {
  const first = isLoading ? undefined : entries.value.at(0);
  useLayoutEffect(() => {
    if (first) goTo({ ...view.value, cube: entryKey(first) }, { replace: true });
  });
  if (isLoading || first) return <Hint>Loading the cubes…</Hint>;
  if (hasFailed) return null;
  return asksServer ? <Hint>The server's store has no cube yet.</Hint> : <AddScreen />;
}

function Screen(): JSX.Element | null {
  const { cube: key, tab } = view.value;
  if (unreadablePart.value) {
    return (
      <Problem>
        The part “{unreadablePart.value}” of this link cannot be read. It may have been cut short.{" "}
        <a href="#tab=overview">Start afresh</a>.
      </Problem>
    );
  }
  if (tab === ADD_TAB && !asksServer) return <AddScreen />;
  const entry = entryAt(key);
  if (entry && !isDamaged(entry)) return <CubeScreen key={entry.store + key} cube={entry} />;
  if (entry) {
    return (
      <Card
        title={`${entry.name} cannot be opened`}
        controls={<Button onClick={() => deleteCube(entry.name)}>Delete from this browser</Button>}
      >
        <Problem>{entry.cause}</Problem>
      </Card>
    );
  }
  const states = (!key ? LISTINGS : [key.startsWith(SERVED) ? servedCubes : browserCubes]).map(
    ({ state }) => state.value,
  );
  const [isLoading, hasFailed] = [states.some((state) => state.isLoading), states.some((state) => state.problem)];
  if (!key) return <FirstScreen {...{ isLoading, hasFailed }} />;
  if (isLoading) return <Hint>Loading the cubes…</Hint>;
  const where = key.startsWith(SERVED) ? "this host does not serve" : "this browser does not hold";
  return hasFailed ? null : (
    <Problem>{`This link is to the cube “${key.replace(/^.*?\//, "")}”, which ${where}.`}</Problem>
  );
}

export function App(): JSX.Element {
  const isLocked = asksServer && password.value === null;
  return (
    <>
      <header class="top">
        <span class="brand">triecube</span>
        {!isLocked && <Toolbar />}
      </header>
      <main class="stack">
        {isLocked ? (
          <SignIn />
        ) : (
          <>
            <ListingProblems />
            <Notices />
            <Screen />
          </>
        )}
      </main>
      <RunningJobs />
    </>
  );
}
