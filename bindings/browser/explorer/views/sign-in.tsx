import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { password, wasRefused } from "../backend/server.ts";
import { Card, Hint, Problem } from "../components/controls.tsx";
import { servedCubes } from "../state/catalog.ts";

export function SignIn(): JSX.Element {
  const [typed, setTyped] = useState("");
  function submit(event: Event): void {
    event.preventDefault();
    servedCubes.reload();
    password.value = typed;
  }
  return (
    <form class="narrow" onSubmit={submit}>
      <Card title="Sign in">
        <Hint>Give the password that triecube serve printed, or that TRIECUBE_PASSWORD holds.</Hint>
        {wasRefused.value && <Problem>The server refused that password.</Problem>}
        <div class="controls">
          <input
            type="password"
            aria-label="Password"
            autocomplete="current-password"
            required
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <button type="submit" class="primary">
            Sign in
          </button>
        </div>
      </Card>
    </form>
  );
}
