import { data, Evaluator, type Expr, Lexer, Parser } from '@actions/expressions';
import {
  Binary,
  ContextAccess,
  FunctionCall,
  Grouping,
  IndexAccess,
  Literal,
  Logical,
  Unary,
} from '@actions/expressions/ast';
import { TokenType } from '@actions/expressions/lexer';
import { truthy } from '@actions/expressions/result';

/** What is known of GitHub's contexts before a job runs. All of `matrix` and `inputs` is, and some of the rest. */
export type Scope = Readonly<Record<string, unknown>>;

const EXPRESSION = /\$\{\{\s*((?:'[^']*'|[^'])*?)\s*\}\}/g;
const CONTEXTS = 'github env vars job jobs steps runner secrets strategy matrix needs inputs'.split(' ');
const WHOLLY_KNOWN = ['matrix', 'inputs'];

const PORTABLE =
  /^(runner|vars|env|steps)\.|^github\.(workspace|sha|ref|ref_name|head_ref|job|workflow|repository|run_id)$/;

/** As in a job where all has gone well. */
const STATUS = new Map(
  Object.entries({ success: true, always: true, failure: false, cancelled: false }).map(([name, value]) => [
    name,
    { name, minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(value) },
  ]),
);
const FUNCTIONS = [...STATUS.values(), { name: 'hashFiles', minArgs: 1, maxArgs: 255 }];

/** Replaces the expressions whose values are known, in all the strings of a value. The others stay. */
export function interpolate<Value>(value: Value, scope: Scope): Value {
  const replace = (text: string): string =>
    text.replace(EXPRESSION, (_all, source: string) => {
      const result = evaluate(parse(source), scope);
      return result ? result.coerceString() : `\${{ ${source} }}`;
    });
  const each = (_key: string, part: unknown): unknown => (typeof part === 'string' ? replace(part) : part);
  return value === undefined ? value : (JSON.parse(JSON.stringify(value), each) as Value);
}

/** The expressions that a value still holds. */
export function expressionsIn(value: unknown): string[] {
  if (typeof value === 'string') return [...value.matchAll(EXPRESSION)].map(([, source]) => source!);
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(expressionsIn) : [];
}

/** Whether it means the same in Gantry's job, and holds no secret. */
export function isPortable(source: string): boolean {
  const paths = source.replace(/'[^']*'/g, '').match(/[a-z_][\w-]*(\.[\w*-]+)+/gi) ?? [];
  return !source.includes('[') && paths.every((path) => PORTABLE.test(path));
}

/** An `if:`, or undefined where it depends on what only a running job knows. */
export function holds(condition: string, scope: Scope): boolean | undefined {
  return decide(parse(condition.replace(EXPRESSION, '($1)')), scope);
}

function decide(node: Expr | undefined, scope: Scope): boolean | undefined {
  if (node instanceof Grouping) return decide(node.group, scope);
  if (node instanceof Unary) {
    const inner = decide(node.expr, scope);
    return inner === undefined ? undefined : !inner;
  }
  if (node instanceof Logical) {
    const decisive = node.operator.type === TokenType.OR;
    const parts = node.args.map((part) => decide(part, scope));
    if (parts.includes(decisive)) return decisive;
    return parts.includes(undefined) ? undefined : !decisive;
  }
  const result = evaluate(node, scope);
  return result && truthy(result);
}

function parse(source: string): Expr | undefined {
  return unlessItThrows(() => new Parser(new Lexer(source).lex().tokens, CONTEXTS, FUNCTIONS).parse());
}

function evaluate(node: Expr | undefined, scope: Scope): data.ExpressionData | undefined {
  if (!node || !isKnown(node, scope)) return undefined;
  const context = JSON.parse(JSON.stringify(scope), data.reviver) as data.Dictionary;
  return unlessItThrows(() => new Evaluator(node, context, STATUS).evaluate());
}

function isKnown(node: Expr, scope: Scope): boolean {
  const all = (...parts: Expr[]): boolean => parts.every((part) => isKnown(part, scope));
  if (node instanceof Unary) return all(node.expr);
  if (node instanceof Grouping) return all(node.group);
  if (node instanceof Binary) return all(node.left, node.right);
  if (node instanceof Logical) return all(...node.args);
  if (node instanceof FunctionCall) return node.functionName.lexeme.toLowerCase() !== 'hashfiles' && all(...node.args);
  if (node instanceof Literal) return true;

  const path = pathOf(node);
  if (!path) return node instanceof IndexAccess && all(node.expr);
  const found = path.reduce<unknown>((value, key) => (value as Scope | undefined)?.[key], scope);
  return found !== undefined || WHOLLY_KNOWN.includes(path[0]!);
}

/** `github.event.action` as a list, or undefined for anything less plain. */
function pathOf(node: Expr): string[] | undefined {
  if (node instanceof ContextAccess) return [node.name.lexeme];
  if (!(node instanceof IndexAccess && node.index instanceof Literal)) return undefined;
  const parent = pathOf(node.expr);
  return parent && [...parent, node.index.literal.coerceString()];
}

/** An expression that GitHub's library refuses is one whose value is not known. */
function unlessItThrows<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
