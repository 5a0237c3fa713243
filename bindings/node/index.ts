export { fileSource } from "./file-source.ts";
export { type FileStoreOptions, fileStore } from "./file-store.ts";
export { type KafkaOptions, kafkaSource } from "./kafka/source.ts";
export { openStore } from "./open-store.ts";
export type { ServeOptions } from "./server/options.ts";
export { serve } from "./server/serve.ts";
export type { StoreServer } from "./server/server.ts";
