// Asks `triecube serve`. The password lasts as long as the browser's tab, and is never in the address.
import { effect, signal } from "@preact/signals";
import type { Answer, CsvRequest, PageBackend, PageQuestion } from "./protocol.ts";

const PASSWORD_KEY = "triecube-password";

/** Whether `triecube serve` sent the page. */
export const asksServer = "asksServer" in document.documentElement.dataset;
export const password = signal<string | null>(null);
export const wasRefused = signal(false);

try {
  password.value = sessionStorage.getItem(PASSWORD_KEY);
  effect(() =>
    password.value === null
      ? sessionStorage.removeItem(PASSWORD_KEY)
      : sessionStorage.setItem(PASSWORD_KEY, password.value),
  );
} catch {
  // A browser that blocks storage asks for the password at each reload.
}

async function send(path: string, accept: string, init: RequestInit = {}): Promise<Response> {
  // A header holds bytes, and the server reads them as UTF-8.
  const token = String.fromCharCode(...new TextEncoder().encode(password.peek() ?? ""));
  const headers = { authorization: `Bearer ${token}`, accept };
  const response = await fetch(path, { ...init, headers }).catch((error) => {
    throw new Error(`Cannot reach the server: ${error.message}.`);
  });
  if (response.ok) return response;
  if (response.status === 401) [password.value, wasRefused.value] = [null, true];
  const reply = await response.json().catch(() => undefined);
  throw new Error(reply?.message ?? `The server answered ${response.status}.`);
}

function post(request: PageQuestion | CsvRequest, accept: string, signal: AbortSignal): Promise<Response> {
  const [path, body] = "sql" in request ? ["query", { sql: request.sql }] : [request.call, request.options];
  return send(path, accept, { method: "POST", body: JSON.stringify(body), signal });
}

/** The server writes a line for the columns and one for each row, so a long result can be left unread. */
async function firstRows({ body }: Response, limit: number): Promise<Answer> {
  const reader = (body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  let [text, lines] = ["", 0];
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    text += piece.value;
    lines += piece.value.split("\n").length - 1;
    if (lines <= limit + 2) continue;
    await reader.cancel();
    const head = text.split("\n", limit + 1).join("\n");
    return { ...JSON.parse(`${head.replace(/,$/, "")}]}`), isCut: true };
  }
  return JSON.parse(text);
}

export const server: PageBackend = {
  async answer(_, question, signal) {
    const response = await post(question, "application/json", signal);
    return question.call === "preview" ? firstRows(response, question.limit) : response.json();
  },
  csv: async (_, request, signal) => (await post(request, "text/csv", signal)).blob(),
  servedInfo: async () => (await send("info", "application/json")).json(),
};
