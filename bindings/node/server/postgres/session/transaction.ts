// A transaction only reads, so all that it can undo is settings, and all that it holds is a version of the store.
import { MAX_SAVEPOINTS } from "../../limits.ts";
import { postgresError } from "../errors.ts";
import type { TransactionStatus } from "../wire/messages.ts";
import type { Settings } from "./settings.ts";

const ISOLATION = "transaction_isolation";

interface SettingsState {
  /** What stays after a commit. */
  lasting: Settings;
  /** The same, with what SET LOCAL has changed. */
  current: Settings;
}

/** A connection's transactions, one after another. Statements outside BEGIN are in one that ends by itself. */
export class Transaction {
  status: TransactionStatus = "I";
  /** The version that every query reads, once the first has run at REPEATABLE READ or above. */
  version: number | undefined;
  hasQueried = false;
  /** Counts savepoints, so that what was made after one can be told from what was made before. */
  epoch = 0;
  readonly #defaults: Settings;
  #atStart: Settings;
  #state: SettingsState;
  #isolation: string | undefined;
  #savepoints: { name: string; state: SettingsState; epoch: number }[] = [];

  constructor(defaults: Settings) {
    this.#defaults = this.#atStart = defaults;
    this.#state = { lasting: defaults, current: defaults };
  }

  get settings(): Settings {
    return this.#state.current;
  }

  get isolation(): string {
    return this.#isolation ?? (this.#atStart.get(`default_${ISOLATION}`) as string);
  }

  get keepsSnapshot(): boolean {
    return !this.isolation.startsWith("read");
  }

  setting(name: string): string | undefined {
    return name.toLowerCase() === ISOLATION ? this.isolation : this.settings.get(name);
  }

  /** With no value, it goes back to the connection's first. */
  set(name: string, value = this.#defaults.get(name) ?? "", isLocal = false): void {
    const { lasting, current } = this.#state;
    const changed = current.with(name, value);
    if (name.toLowerCase() !== ISOLATION) {
      this.#state = { lasting: isLocal ? lasting : lasting.with(name, value), current: changed };
    } else if (this.hasQueried && changed.get(name) !== this.isolation) {
      throw postgresError("active_sql_transaction", "Set the isolation level before the transaction's first query.");
    } else this.#isolation = changed.get(name);
  }

  resetAll(): void {
    this.#state = { lasting: this.#defaults, current: this.#defaults };
  }

  end(commits: boolean): void {
    if (commits) this.#atStart = this.#state.lasting;
    this.#state = { lasting: this.#atStart, current: this.#atStart };
    this.status = "I";
    this.version = this.#isolation = undefined;
    this.hasQueried = false;
    this.#savepoints = [];
    this.epoch++;
  }

  savepoint(name: string): void {
    this.#requireBegun("SAVEPOINT");
    if (this.#savepoints.length === MAX_SAVEPOINTS) {
      throw postgresError(
        "program_limit_exceeded",
        `A transaction may have ${MAX_SAVEPOINTS} savepoints. Release some.`,
      );
    }
    this.#savepoints.push({ name, state: this.#state, epoch: ++this.epoch });
  }

  release(name: string): void {
    this.#savepoints.length = this.#find("RELEASE", name);
  }

  /** Gives the savepoint's epoch. */
  rollbackTo(name: string): number {
    const index = this.#find("ROLLBACK TO", name);
    this.#savepoints.length = index + 1;
    this.#state = this.#savepoints[index].state;
    this.status = "T";
    return this.#savepoints[index].epoch;
  }

  #requireBegun(command: string): void {
    if (this.status === "I")
      throw postgresError("no_active_sql_transaction", `${command} needs a transaction. BEGIN one.`);
  }

  #find(command: string, name: string): number {
    this.#requireBegun(command);
    const index = this.#savepoints.findLastIndex((savepoint) => savepoint.name === name);
    if (index >= 0) return index;
    throw postgresError("invalid_savepoint_specification", `There is no savepoint ${JSON.stringify(name)}.`);
  }
}
