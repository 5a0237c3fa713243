import type { BooleanTest, CaseExpr, CaseWhen, FuncCall, Node } from "libpg-query";
import { suggestion } from "../../values/names.ts";
import { typeName } from "../../values/type-names.ts";
import { TypedParameter } from "../../values/typed-parameter.ts";
import type { DataType } from "../../values/types.ts";
import {
  columnReference,
  functionName,
  locationOf,
  namesOf,
  type ParsedCall,
  type ParsedCast,
} from "../parse/syntax.ts";
import { ExpressionError, quoted } from "../sql-text.ts";
import { BOOLEAN, type Context, constant, type Expression, UNKNOWN } from "../tree.ts";
import { adapt, coerce, unify } from "./coercion.ts";
import { callFunction, FUNCTIONS } from "./functions/index.ts";
import { literal, parameter } from "./literals.ts";
import { bindJsonTest, bindOperator, bindSubscripts, intervalArguments } from "./operators.ts";
import { bitsAsInteger, typeCast } from "./type-cast.ts";

export type { Context };

/** What names mean where an expression stands. */
export interface NameScope {
  /** The column of a dotted name, whose unquoted parts are in lower case. Throws if there is none. */
  column(names: string[], location: number): Expression;
  /** Is offered every node first, and takes those that only it understands, such as aggregates and subqueries. */
  intercept?(node: Node, binder: Binder): Expression | undefined;
  /** The functions that `intercept` knows, for suggestions. */
  functions?: string[];
}

/** What users call the parser's nodes that have no meaning here. */
const REFUSED: Record<string, string> = {
  SubLink: "A subquery here",
  GroupingFunc: "GROUPING here",
  RowExpr: "A row of several values here",
  NamedArgExpr: "A named argument here",
  SetToDefault: "DEFAULT",
};

/** What to write in place of well-known functions that are missing. */
const REMEDIES: [names: RegExp, remedy: string][] = [
  [/^regexp_matches$/, " Use regexp_like for a test, or regexp_match for the groups."],
  [/^(random|hash|hashtext)$/, " For a sample or a bucket, order or filter by md5 of an id."],
  [/^(dateadd|date_sub)$/, " Add or subtract an interval, as in dt + interval '7 days', or use date_diff."],
  [/^overlaps$/, " Compare the ends: start1 < end2 and start2 < end1."],
  [/^(generate_series|unnest)$/, " Write FROM generate_series(...) AS t (x)."],
];

const CODE_POINT_COLLATIONS = ["C", "POSIX", "ucs_basic", "default"];

/** Turns parse trees into typed expressions. */
export class Binder {
  readonly context: Context;
  readonly scope: NameScope;

  constructor(context: Context, scope: NameScope) {
    this.context = context;
    this.scope = scope;
  }

  bind(node: Node): Expression {
    const location = locationOf(node);
    try {
      return this.scope.intercept?.(node, this) ?? placed(this.#bind(node, location), location);
    } catch (error) {
      throw this.context.text.place(error, location);
    }
  }

  /** Binds what must be true or false. `clause` names its place in an error. */
  condition(node: Node, clause: string): Expression {
    const bound = this.bind(node);
    return this.#at(locationOf(node), () => {
      const { type } = adapt(bound, BOOLEAN, this.context);
      if (type.kind === "boolean" || type.kind === "unknown") return coerce(bound, BOOLEAN, this.context);
      throw new ExpressionError(`${clause} needs a condition, but this is ${typeName(type)}. Compare it with a value.`);
    });
  }

  /** Applies an operator or function by its name in the tree, such as `and`, `=`, `case` or `round`. */
  operator(name: string, args: Expression[], location?: number): Expression {
    return this.#at(location, () => placed(callFunction(name, args, this.context), location));
  }

  /** A conversion that loses nothing, or an error. */
  coerce(expression: Expression, type: DataType): Expression {
    return this.#at(expression.location, () => coerce(expression, type, this.context));
  }

  /** Converts expressions to their common type. `what` names them in an error. */
  unify(list: Expression[], what: string): Expression[] {
    return this.#at(list.at(-1)?.location, () => unify(list, what, this.context));
  }

  #at<Result>(location: number | undefined, work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw this.context.text.place(error, location);
    }
  }

  #all(nodes: Node[] | undefined): Expression[] {
    return (nodes ?? []).map((node) => this.bind(node));
  }

  #bind(node: Node, location: number | undefined): Expression {
    if ("A_Const" in node) return literal(node.A_Const);
    const names = columnReference(node);
    if (names) return this.scope.column(names, location ?? 0);
    if ("A_Expr" in node) return bindOperator(node.A_Expr, this);
    if ("FuncCall" in node) return this.#function(node.FuncCall);
    if ("ParamRef" in node) return this.#parameter(node.ParamRef.number ?? 0);
    if ("CaseExpr" in node) return this.#case(node.CaseExpr);
    if ("BooleanTest" in node) return this.#truthTest(node.BooleanTest);
    if ("TypeCast" in node) {
      const { arg, typeName = {}, isTry } = node.TypeCast as ParsedCast;
      const fromBits = bitsAsInteger(node.TypeCast, (inner) => this.bind(inner), this.context);
      return fromBits ?? typeCast(this.bind(arg as Node), typeName, this.context, isTry ? "try_cast" : "cast");
    }
    if ("A_Indirection" in node) return bindSubscripts(node.A_Indirection, this);
    if ("JsonIsPredicate" in node) return bindJsonTest(node.JsonIsPredicate, this);
    if ("CollateClause" in node) {
      const { arg, collname } = node.CollateClause;
      if (CODE_POINT_COLLATIONS.includes(namesOf(collname).at(-1) as string)) return this.bind(arg as Node);
      throw new ExpressionError('Text is ordered by code point, so the only COLLATE is "C".', "UNSUPPORTED");
    }
    const apply = (name: string, args: Expression[]): Expression => callFunction(name, args, this.context);
    if ("BoolExpr" in node) {
      const name = (node.BoolExpr.boolop as string).replace("_EXPR", "");
      const args = (node.BoolExpr.args ?? []).map((arg) => this.condition(arg, name));
      return apply(name.toLowerCase(), args);
    }
    if ("NullTest" in node) {
      const test = apply("is null", [this.bind(node.NullTest.arg as Node)]);
      return node.NullTest.nulltesttype === "IS_NULL" ? test : apply("not", [test]);
    }
    if ("CoalesceExpr" in node) return apply("coalesce", this.#all(node.CoalesceExpr.args));
    if ("A_ArrayExpr" in node) return apply("array", this.#all(node.A_ArrayExpr.elements));
    if ("MinMaxExpr" in node) {
      return apply(node.MinMaxExpr.op === "IS_LEAST" ? "least" : "greatest", this.#all(node.MinMaxExpr.args));
    }
    if ("SQLValueFunction" in node) {
      return apply((node.SQLValueFunction.op as string).replace(/^SVFOP_|_N$/g, "").toLowerCase(), []);
    }
    const [kind] = Object.keys(node);
    throw new ExpressionError(
      `${REFUSED[kind] ?? `This kind of expression (${kind})`} is not supported.`,
      "UNSUPPORTED",
    );
  }

  #parameter(number: number): Expression {
    const [bound, given] = [parameter(number, this.context), this.context.parameters?.[number - 1]];
    if (!(given instanceof TypedParameter)) return bound;
    const names = [{ String: { sval: given.type } }];
    return typeCast(bound, { names, arrayBounds: given.isArray ? [] : undefined }, this.context);
  }

  #function(node: FuncCall): Expression {
    const name = functionName(node);
    if (!FUNCTIONS.has(name)) {
      const hint =
        REMEDIES.find(([names]) => names.test(name))?.[1] ??
        suggestion(name, [...(this.scope.functions ?? []), ...FUNCTIONS.keys()]);
      throw new ExpressionError(
        `The function ${quoted(name)} is not supported here.${hint}`,
        "UNSUPPORTED",
        undefined,
        "undefined function",
      );
    }
    if ((node as ParsedCall).ignoresNulls) throw new ExpressionError(`${name} takes no IGNORE NULLS. Remove it.`);
    if (node.over || node.agg_filter || node.agg_distinct || node.agg_star || node.agg_order || node.func_variadic) {
      throw new ExpressionError(`${name} takes plain arguments: no *, DISTINCT, VARIADIC, ORDER BY, FILTER or OVER.`);
    }
    if (name === "make_interval") return callFunction(name, intervalArguments(node.args ?? [], this), this.context);
    return callFunction(name, this.#all(node.args), this.context);
  }

  #case({ arg, args = [], defresult }: CaseExpr): Expression {
    const subject = arg && this.bind(arg);
    const branches = args.flatMap((node) => {
      const { expr, result, location } = (node as { CaseWhen: Required<CaseWhen> }).CaseWhen;
      const test = subject ? this.operator("=", [subject, this.bind(expr)], location) : this.condition(expr, "WHEN");
      return [test, this.bind(result)];
    });
    return callFunction(
      "case",
      [...branches, defresult ? this.bind(defresult) : constant(null, UNKNOWN)],
      this.context,
    );
  }

  #truthTest({ arg, booltesttype }: BooleanTest): Expression {
    const words = (booltesttype as string).split("_");
    const tested = this.condition(arg as Node, words.join(" "));
    const truth = constant(words.includes("UNKNOWN") ? null : words.includes("TRUE"), BOOLEAN);
    const differs = this.operator("is distinct from", [tested, truth]);
    return words.includes("NOT") ? differs : this.operator("not", [differs]);
  }
}

function placed(expression: Expression, location: number | undefined): Expression {
  return expression.location === undefined && location !== undefined ? { ...expression, location } : expression;
}
