// Shows a figure's job in each of its states.
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useRef } from "preact/hooks";
import type { MembersOptions } from "../../../../src/database/index.ts";
import type { ExploredCube } from "../backend/protocol.ts";
import { type Figure, useFigure } from "../figures/figure.ts";
import { downloadCsv } from "../state/actions.ts";
import { addressOf, view } from "../state/address.ts";
import type { JobOutcome } from "../state/jobs.ts";
import { Button, Hint, type Parent, Problem } from "./controls.tsx";
import { Disclosure } from "./disclosure.tsx";

/** Whether the figures around are those of an earlier question. */
const Outdated = createContext(false);

/** Why a job gave nothing, and a button to run it again. */
export function Unanswered({ outcome, again }: { outcome: JobOutcome<unknown>; again(): void }): JSX.Element {
  return (
    <div class="unanswered">
      {outcome.status === "failed" ? <Problem>{outcome.message}</Problem> : <Hint>Stopped.</Hint>}
      <Button onClick={again}>Run again</Button>
    </div>
  );
}

const Statements = ({ statements }: { statements: string[] }): JSX.Element => (
  <Disclosure summary="Show the SQL">
    {() =>
      statements.toSorted().map((sql) => (
        <div key={sql} class="statement">
          <pre>{sql}</pre>
          <a href={addressOf({ ...view.value, tab: "sql", sql })}>Open in the SQL tab</a>
        </div>
      ))
    }
  </Disclosure>
);

interface FigureProps<Input, Value> {
  cube: ExploredCube;
  figure: Figure<Input, Value>;
  input: Input;
  hidesSql?: boolean;
  children(value: Value): ComponentChildren;
}

/** While a new answer is on its way, the last one stays, dimmed, so that the page does not jump. */
export function FigureView<Input, Value>(props: FigureProps<Input, Value>): JSX.Element {
  const [job, again] = useFigure(props.cube, props.figure, props.input);
  const outcome = job.outcome.value;
  const shown = useRef<ComponentChildren>(undefined);
  if (outcome.status === "done") {
    shown.current = (
      <>
        {props.children(outcome.value.value)}
        {!props.hidesSql && <Statements statements={outcome.value.statements} />}
      </>
    );
  } else if (outcome.status !== "running") {
    shown.current = undefined;
    return <Unanswered outcome={outcome} again={again} />;
  }
  return (
    <div class="figure" aria-busy={job.isRunning}>
      <Outdated value={job.isRunning}>{shown.current ?? <Hint>Loading…</Hint>}</Outdated>
    </div>
  );
}

interface UsersProps extends Parent {
  cube: ExploredCube;
  file: string;
  members: MembersOptions;
  /** Whom it lists, as in "the users of step 2". */
  whom: string;
  disabled: boolean;
}

/** Saves the users behind a figure. */
export function UsersButton({ cube, file, members, whom, disabled, children }: UsersProps): JSX.Element {
  const isOutdated = useContext(Outdated);
  return (
    <Button
      class="users"
      title={`Download ${whom}`}
      disabled={disabled || isOutdated}
      onClick={() => downloadCsv(file, cube, { call: "members", options: members })}
    >
      {children}
    </Button>
  );
}

export const NO_IDS = "This copy was published without its users' ids, so it can count them and cannot list them.";
