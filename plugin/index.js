// A package's entry must be JavaScript. The gateway compiles the TypeScript that it imports.
export { default } from "./src/plugin.ts";
