import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { serve } from "./static-server.ts";

const CACHE = resolve(".cache/kafka");
const JAVA = ["-Xmx768m", "-XX:+UseSerialGC", "-Djava.net.preferIPv4Stack=true", "-cp", `${CACHE}/jars/*`];
export const LOGIN = { username: "reader", password: "reader-secret" };

/** The broker's jars, which Maven fetches the first time. */
function installBroker() {
  if (existsSync(`${CACHE}/jars/ready`)) return;
  const goal = ["-q", "-B", "dependency:copy-dependencies", `-DoutputDirectory=${CACHE}/jars`];
  execFileSync("mvn", ["-f", "test/kafka/broker/pom.xml", ...goal], { stdio: "inherit" });
  writeFileSync(`${CACHE}/jars/ready`, "");
}

/** A Node that the Kafka client runs on: this one, or npm's package of 22, which is installed the first time. */
export function nodeForKafka() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  const program = `${CACHE}/node/node_modules/.bin/node`;
  if (!existsSync(program)) {
    mkdirSync(`${CACHE}/node`, { recursive: true });
    execFileSync("npm", ["install", "--silent", "--prefix", `${CACHE}/node`, "node@22"], { stdio: "inherit" });
  }
  return program;
}

async function freeAddresses(count) {
  const servers = await Promise.all(Array.from({ length: count }, () => serve(() => {})));
  await Promise.all(servers.map(({ close }) => close()));
  return servers.map(({ url }) => new URL(url).host);
}

/** A key and a certificate for 127.0.0.1 in `broker.p12`, and each alone in `key.pem` and `ca.pem`. Clients use them too. */
function makeCertificate(folder) {
  const keytool = (...args) =>
    execFileSync("keytool", [...args, "-alias", "broker", "-keystore", "broker.p12", "-storepass", "secret"], {
      cwd: folder,
      stdio: "ignore",
    });
  keytool("-genkeypair", "-keyalg", "EC", "-dname", "CN=127.0.0.1", "-ext", "SAN=ip:127.0.0.1");
  keytool("-exportcert", "-rfc", "-file", "ca.pem");
  const unpack = ["pkcs12", "-in", "broker.p12", "-passin", "pass:secret", "-nocerts", "-nodes", "-out", "key.pem"];
  execFileSync("openssl", unpack, { cwd: folder, stdio: "ignore" });
}

function brokerSettings(folder, { plain, secure, mutual, controller }) {
  const advertised = `PLAIN://${plain},SECURE://${secure},MUTUAL://${mutual}`;
  const login = (mechanism, module) => ({
    [`listener.name.secure.${mechanism}.sasl.jaas.config`]: `org.apache.kafka.common.security.${module};`,
  });
  return {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.quorum.voters": `1@${controller}`,
    listeners: `${advertised},CONTROLLER://${controller}`,
    "advertised.listeners": advertised,
    "listener.security.protocol.map": "PLAIN:PLAINTEXT,SECURE:SASL_SSL,MUTUAL:SSL,CONTROLLER:PLAINTEXT",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAIN",
    "log.dirs": join(folder, "logs"),
    "auto.create.topics.enable": false,
    "broker.session.timeout.ms": 3000,
    "broker.heartbeat.interval.ms": 500,
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "ssl.keystore.type": "PKCS12",
    "ssl.keystore.location": join(folder, "broker.p12"),
    "ssl.keystore.password": "secret",
    "ssl.truststore.type": "PEM",
    "ssl.truststore.location": join(folder, "ca.pem"),
    "listener.name.mutual.ssl.client.auth": "required",
    "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
    // It takes any unsigned token that has not expired.
    ...login("oauthbearer", 'oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker"'),
    ...login("plain", `plain.PlainLoginModule required user_${LOGIN.username}="${LOGIN.password}"`),
    ...login("scram-sha-256", "scram.ScramLoginModule required"),
    ...login("scram-sha-512", "scram.ScramLoginModule required"),
  };
}

/**
 * Starts one Kafka node on 127.0.0.1, with a plain listener, one for SASL over TLS and one for client certificates. `run`
 * takes the words of a command of test/kafka/broker/Driver.java.
 */
export async function startKafka() {
  installBroker();
  const folder = mkdtempSync(join(tmpdir(), "triecube-kafka-"));
  const [plain, secure, mutual, controller] = await freeAddresses(4);
  const properties = join(folder, "server.properties");
  makeCertificate(folder);
  const settings = Object.entries(brokerSettings(folder, { plain, secure, mutual, controller }));
  writeFileSync(properties, settings.map(([name, value]) => `${name}=${value}\n`).join(""));
  const users = [256, 512].flatMap((bits) => [
    "--add-scram",
    `SCRAM-SHA-${bits}=[name=${LOGIN.username},password=${LOGIN.password}]`,
  ]);
  const format = ["format", "--cluster-id", "dHJpZWN1YmUtdGVzdGluZw", "--config", properties, ...users];
  execFileSync("java", [...JAVA, "kafka.tools.StorageTool", ...format], { stdio: "pipe" });

  const launch = () => spawn("java", [...JAVA, "kafka.Kafka", properties], { cwd: folder, stdio: "ignore" });
  const kill = async (child) => {
    if (child.exitCode === null && child.kill("SIGKILL")) await once(child, "exit");
  };
  let broker = launch();
  const driver = spawn("java", [...JAVA, "test/kafka/broker/Driver.java", plain], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const answers = createInterface({ input: driver.stdout })[Symbol.asyncIterator]();
  const run = async (...words) => {
    driver.stdin.write(`${words.flat().join(" ")}\n`);
    const { value } = await answers.next();
    if (value !== "ok") throw new Error(`Kafka's client failed to ${words[0]}: ${value}`);
  };
  const stop = async () => {
    await Promise.all([driver, broker].map(kill));
    rmSync(folder, { recursive: true, force: true });
  };
  // The client waits for the broker.
  await run("create", "started", 1).catch((error) => stop().then(() => Promise.reject(error)));
  return {
    plain,
    secure,
    mutual,
    ca: join(folder, "ca.pem"),
    key: join(folder, "key.pem"),
    run,
    stop,
    kill: () => kill(broker),
    restart() {
      broker = launch();
    },
  };
}
