// Builds the checksum vectors for wasm32, runs them, and compares the digits with the fixture.
// It needs a `cargo` on the path that has the wasm32-unknown-unknown target.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const messages = execFileSync(
  "cargo",
  ["build", "-p", "anno-format-tests", "--target=wasm32-unknown-unknown", "--message-format=json-render-diagnostics"],
  { cwd: new URL(".", import.meta.url), encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] },
);

/** @type {string[]} */
const built = messages.trim().split("\n").flatMap((line) => JSON.parse(line).filenames ?? []);
const file = built.find((name) => name.endsWith("anno_format_tests.wasm"));
assert(file, "cargo built no wasm file");

const { instance } = await WebAssembly.instantiate(readFileSync(file));
const { vector_count, vector_checksum } =
  /** @type {{vector_count(): number, vector_checksum(index: number): bigint}} */ (instance.exports);

const expected = ["v1", "v2"].flatMap((version) =>
  readFileSync(new URL(`${version}/checksums.txt`, import.meta.url), "utf8").trim().split(/\r?\n/),
);
assert.equal(vector_count(), expected.length);
for (const [index, line] of expected.entries()) {
  const digits = BigInt.asUintN(64, vector_checksum(index)).toString(16).padStart(16, "0");
  assert.equal(`${digits} ${line.split(" ")[1]}`, line);
}
console.log(`${expected.length} checksum vectors match on wasm32`);
