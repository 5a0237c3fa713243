// Live counts: a stream from Kafka, and a day of small commits. COMMITS and MESSAGES make a trial shorter, or with 0 skip it.
// It measures dist/, so build first. The broker needs Java and Maven.
import { CONSUMERS } from "./streams/consumers.ts";
import { fromKafka } from "./streams/kafka.ts";
import { smallCommits } from "./streams/small-commits.ts";

const [, script, consumer, topic] = process.argv;
const [commits, messages] = [process.env.COMMITS ?? 86_400, process.env.MESSAGES ?? 3_000_000].map(Number);

if (consumer) console.log(JSON.stringify(await CONSUMERS[consumer as keyof typeof CONSUMERS](JSON.parse(topic))));
else {
  if (messages > 0) await fromKafka(script, messages);
  if (commits > 0) await smallCommits(commits);
}
