#!/usr/bin/env python3
"""Prints a Rust program that uses every documented item of a release, with its whole signature.

The compiler then judges whether a later library still fits, so a moved item passes if its old path
leads to it from any crate. To list a new release, run this in its checkout:

    RUSTC_BOOTSTRAP=1 RUSTDOCFLAGS='-Zunstable-options --output-format json' \\
        cargo doc --workspace --lib --no-deps
    .ci/released-api/list.py target/doc > .ci/released-api/VERSION.rs

It reads version 57 of rustdoc's JSON, which Rust 1.95 writes.
"""

import json
import sys
from pathlib import Path

# Traits that are unstable, or that the compiler implements for its own use.
IGNORED_TRAITS = {"Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone"}
# Traits that users cannot implement by hand, because they have hidden methods or sealed parents.
NOT_IMPLEMENTED_BY_USERS = {"Reflect", "Record", "Family", "Dynamic", "Visit", "VisitFields", "Engine", "Stores", "ComponentSet"}
# Where other crates offer their items, by crate. The rest keep the path that defines them.
FOREIGN_HOMES = {"mlua": "anno::lua::mlua", "hecs": "hecs", "bevy_ecs": "bevy_ecs::prelude", "bevy_app": "bevy_app",
                 "glam": "glam", "indexmap": "indexmap", "bitflags": "bitflags"}

crates = {path.stem: json.loads(path.read_text()) for path in Path(sys.argv[1]).glob("anno*.json")}
public_paths = {}  # From the path that defines an item to one that users can write.
items = []
lines = set()


class Hidden(Exception):
    """A signature names something that users cannot."""


def variant(tagged):
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))


def walk(crate, module, prefix):
    """Collects the items of a module under the paths that users write."""
    for member in module["inner"]["module"]["items"]:
        home, item = crate, crate["index"][str(member)]
        name = item["name"]
        if use := item["inner"].get("use"):
            name, item = use["name"], crate["index"].get(str(use["id"]))
            if use["source"] in crates:
                home = crates[use["source"]]
                item = home["index"][str(home["root"])]
            if use["is_glob"]:
                walk(home, item, prefix)
                continue
        path = f"{prefix}::{name}"
        lines.add(f"use {path} as _;")
        if item and "module" in item["inner"]:
            walk(home, item, path)
        elif item and (defined := tuple(home["paths"][str(item["id"])]["path"])) not in public_paths:
            public_paths[defined] = path
            items.append((home, item, path))


class Printer:
    """Prints the types of one crate as Rust."""

    def __init__(self, crate):
        self.crate, self.self_type, self.elided = crate, "Self", None

    def item(self, id):
        return self.crate["index"][str(id)]

    def path(self, path, constraints=()):
        defined = self.crate["paths"].get(str(path["id"]), {"path": ["anno"]})["path"]
        if defined[0].startswith("anno"):
            if tuple(defined) not in public_paths:
                raise Hidden
            name = public_paths[tuple(defined)]
        elif defined[0] == "bevy_ecs" and defined[-1] == "Mutable":
            name = "::".join(defined)
        elif defined[0] in ("core", "alloc", "std"):
            name = f"std::{defined[1]}::{defined[-1]}"
        else:
            name = "::".join([FOREIGN_HOMES[defined[0]], defined[-1]] if defined[0] in FOREIGN_HOMES else defined)
        kind, args = variant(path["args"] or {"angle_bracketed": {"args": [], "constraints": []}})
        if kind == "parenthesized":
            return name + self.call(args["inputs"], args["output"])
        parts = [self.argument(argument) for argument in args["args"]] + list(constraints)
        for constraint in args["constraints"]:
            kind, to = variant(constraint["binding"])
            parts.append(constraint["name"] + (f" = {self.type(to['type'])}" if kind == "equality" else f": {self.bounds(to)}"))
        return name + (f"<{', '.join(parts)}>" if parts else "")

    def call(self, inputs, output):
        outer, self.elided = self.elided, None
        text = f"({', '.join(map(self.type, inputs))})" + (f" -> {self.type(output)}" if output else "")
        self.elided = outer
        return text

    def lifetime(self, name):
        return name if name not in (None, "'_") else self.elided or "'_"

    def argument(self, argument):
        kind, it = variant(argument)
        return self.lifetime(it) if kind == "lifetime" else self.type(it) if kind == "type" else it["expr"]

    def bounds(self, bounds):
        parts = []
        for kind, it in map(variant, bounds):
            if kind == "trait_bound":
                binder = ", ".join(param["name"] for param in it["generic_params"])
                parts.append((binder and f"for<{binder}> ") + "?" * (it["modifier"] == "maybe") + self.path(it["trait"]))
            elif kind == "outlives":
                parts.append(self.lifetime(it))
        return " + ".join(parts)

    def type(self, tagged):
        kind, it = variant(tagged)
        match kind:
            case "resolved_path": return self.path(it)
            case "generic" | "primitive": return self.self_type if it == "Self" else it
            case "tuple": return f"({''.join(self.type(part) + ',' for part in it)})"
            case "slice": return f"[{self.type(it)}]"
            case "array": return f"[{self.type(it['type'])}; {it['len']}]"
            case "impl_trait": return f"(impl {self.bounds(it)})"
            case "borrowed_ref": return f"&{self.lifetime(it['lifetime'])} {'mut ' * it['is_mutable']}{self.type(it['type'])}"
            case "function_pointer": return "fn" + self.call([ty for _, ty in it["sig"]["inputs"]], it["sig"]["output"])
            case "qualified_path": return f"<{self.type(it['self_type'])} as {self.path(it['trait'])}>::{it['name']}"
            case "dyn_trait":
                lifetime = [self.lifetime(it["lifetime"])] if it["lifetime"] else []
                return f"(dyn {' + '.join([self.path(part['trait']) for part in it['traits']] + lifetime)})"
        raise ValueError(kind)

    def generics(self, *groups, extra=()):
        """Gives `<..>` and `where ..` for the parameters of all groups."""
        params, clauses = list(extra), []
        for group in groups:
            for param in group["params"]:
                kind, it = variant(param["kind"])
                if kind == "const":
                    params.append(f"const {param['name']}: {self.type(it['type'])}")
                elif not it.get("is_synthetic"):
                    bounds = " + ".join(it["outlives"]) if kind == "lifetime" else self.bounds(it["bounds"])
                    params.append(param["name"] + (bounds and f": {bounds}"))
            for kind, it in map(variant, group["where_predicates"]):
                if kind == "bound_predicate":
                    clauses.append(f"{self.type(it['type'])}: {self.bounds(it['bounds'])}")
        params.sort(key=lambda param: not param.startswith("'"))
        return f"<{', '.join(params)}>" if params else "", f" where {', '.join(clauses)}" if clauses else ""


def names(generics, with_lifetimes=True):
    """The parameters as arguments: `<'a, T>`."""
    kept = [param["name"] for param in generics["params"] if not param["name"].startswith("impl ")]
    kept = [name for name in kept if with_lifetimes or not name.startswith("'")]
    return f"<{', '.join(kept)}>" if kept else ""


def emit(generics, inputs, output, body, prefix=""):
    params, clauses = generics
    lines.add(f"const _: () = {{ {prefix}fn f{params}({inputs}){output and ' -> ' + output}{clauses} {{ {body} }} }};")


def call(printer, item, path, outer=(), extra=()):
    """Calls a function from one with the same signature."""
    function = item["inner"]["function"]
    inputs, output = function["sig"]["inputs"], function["sig"]["output"]
    arguments = [printer.type(ty) for _, ty in inputs]
    # The result of a method borrows from `self`, which here is a plain argument.
    if inputs and inputs[0][0] == "self" and arguments[0].startswith("&'_"):
        arguments[0], printer.elided, extra = "&'this" + arguments[0][3:], "'this", [*extra, "'this"]
    result, printer.elided = printer.type(output) if output else "", None
    turbofish = names(function["generics"], with_lifetimes=False)
    emit(printer.generics(*outer, function["generics"], extra=extra),
         ", ".join(f"a{n}: {ty}" for n, ty in enumerate(arguments)), result,
         f"{path}{turbofish and '::' + turbofish}({', '.join(f'a{n}' for n in range(len(inputs)))})",
         "const " * function["header"]["is_const"])


def member(printer, item, owner, outer, extra):
    """Uses a method or a constant of a type or a trait."""
    kind, it = variant(item["inner"])
    if kind == "function":
        call(printer, item, f"{owner}::{item['name']}", outer, extra)
    elif kind == "assoc_const":
        emit(printer.generics(*outer, extra=extra), "", printer.type(it["type"]).replace("'_", "'static"), f"{owner}::{item['name']}")


def use_impl(printer, impl, declared):
    trait = impl["trait"]
    if impl["blanket_impl"] or impl["is_negative"] or (trait and trait["path"].split("::")[-1] in IGNORED_TRAITS):
        return
    printer.elided = "'any"
    printer.self_type = printer.type(impl["for"])
    if trait:
        types = [item for item in map(printer.item, impl["items"]) if "assoc_type" in item["inner"]]
        bound = printer.path(trait, [f"{item['name']} = {printer.type(item['inner']['assoc_type']['type'])}" for item in types])
        printer.elided = None
        extra = ["'any"] * ("'any" in printer.self_type + bound)
        # The impl of an auto trait does not repeat the bounds that its type declares.
        groups = [declared, {**impl["generics"], "params": []}] if impl["is_synthetic"] else [impl["generics"]]
        emit(printer.generics(*groups, extra=extra), f"it: Box<{printer.self_type}>", f"Box<impl {bound} + ?Sized>", "it")
        return
    printer.elided = None
    for item in map(printer.item, impl["items"]):
        member(printer, item, f"<{printer.self_type}>", [impl["generics"]], ["'any"] * ("'any" in printer.self_type))


def pattern(printer, path, item, kind):
    """A match arm that names each field with its type. It has no `..` where users need none."""
    kind, it = variant(kind)
    ids = (it if kind == "tuple" else it["fields"]) if it else []
    fields = [printer.item(id) for id in ids if id is not None]
    is_open = "non_exhaustive" in item["attrs"] or None in ids or (isinstance(it, dict) and it["has_stripped_fields"])
    bound = [f"{field['name']}: f{n}" for n, field in enumerate(fields)] + [".."] * is_open
    checks = [f"let _: {printer.type(field['inner']['struct_field'])} = f{n}; " for n, field in enumerate(fields)]
    return f"{path} {{ {', '.join(bound)} }} => {{ {''.join(checks)}}}"


def use_trait(printer, trait, path):
    bound, members = path + names(trait["generics"]), list(map(printer.item, trait["items"]))
    printer.self_type = "This"
    for item in members:
        member(printer, item, f"<This as {bound}>", [trait["generics"]], [f"This: {bound}"])
    if path.split("::")[-1] in NOT_IMPLEMENTED_BY_USERS:
        return
    # An impl with only what the release required.
    printer.self_type, required = "Self", []
    for item in members:
        kind, it = variant(item["inner"])
        if kind == "function" and not it["has_body"]:
            params, clauses = printer.generics(it["generics"])
            inputs = ", ".join(f"{name}: {printer.type(ty)}" for name, ty in it["sig"]["inputs"])
            output = printer.type(it["sig"]["output"] or {"tuple": []})
            required.append(f"fn {item['name']}{params}({inputs}) -> {output}{clauses} {{ loop {{}} }}")
        elif kind == "assoc_type" and not it["type"]:
            required.append(f"type {item['name']} = ();")
        elif kind == "assoc_const" and not it["value"]:
            required.append(f"const {item['name']}: {printer.type(it['type'])} = panic!();")
    params, clauses = printer.generics(trait["generics"])
    parent = "impl anno::annotation::Restricted for Mine {} " * path.endswith("::AppliesTo")
    lines.add(f"const _: () = {{ #[derive(anno::Reflect)] struct Mine; {parent}impl{params} {bound} for Mine{clauses} {{ {' '.join(required)} }} }};")


def use_item(crate, item, path):
    printer, (kind, it) = Printer(crate), variant(item["inner"])
    if kind == "function":
        call(printer, item, path)
    elif kind == "constant":
        emit(("", ""), "", printer.type(it["type"]).replace("'_", "'static"), path)
    elif kind == "trait":
        use_trait(printer, it, path)
    elif kind in ("struct", "enum"):
        printer.self_type = path + names(it["generics"])
        if kind == "struct":
            arms = [pattern(printer, path, item, it["kind"])]
        else:
            cases = map(printer.item, it["variants"])
            arms = [pattern(printer, f"{path}::{case['name']}", case, case["inner"]["variant"]["kind"]) for case in cases]
            arms += ["_ => {}"] * ("non_exhaustive" in item["attrs"])
        emit(printer.generics(it["generics"]), f"it: {printer.self_type}", "", f"match it {{ {' '.join(arms)} }}")
    for impl in it.get("impls", it.get("implementations", [])) if isinstance(it, dict) else []:
        try:
            use_impl(Printer(crate), printer.item(impl)["inner"]["impl"], it["generics"])
        except Hidden:
            if not printer.item(impl)["inner"]["impl"]["trait"]:
                raise


walk(crates["anno"], crates["anno"]["index"][str(crates["anno"]["root"])], "anno")
for entry in items:
    use_item(*entry)
print("// Written by list.py. It stands for the programs that use this release, so it never changes.")
print("\n".join(sorted(lines)))
