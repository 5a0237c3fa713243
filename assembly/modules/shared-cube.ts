export { setThread } from "../cube/union";
export * from "./cube";
