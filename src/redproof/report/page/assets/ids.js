// The parts of a test's or a change's id. No other module knows how ids are spelled.

/** "a/b.py::C::d" is { path: "a/b.py", name: "C::d" }; a plain file is its own name. */
export function splitId(id) {
  const cut = id.indexOf("::");
  return cut < 0 ? { path: "", name: id } : { path: id.slice(0, cut), name: id.slice(cut + 2) };
}

/** A test's name and its parameters: "test_total[empty]" is ["test_total", "[empty]"]. Without any, the second is undefined. */
export const splitCase = (name) => name.split(/(?<=.)(\[.*\])$/s).slice(0, 2);

/** A test's id without its parameters. */
export function functionOf(id) {
  const [, parameters = ""] = splitCase(splitId(id).name);
  return id.slice(0, id.length - parameters.length);
}

/** Whether an id has both a file and a name, as a test needs in order to be run. */
export const isFullId = (id) => id.includes("::");

/** A name in the pieces between which a line may break: after an underscore, and before the parameters. */
export const piecesOf = (name) => name.split(/(?<=[^_]_)(?!_)|(?=\[)/);
