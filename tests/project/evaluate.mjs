// Prints the value of an expression in GitHub's own evaluator. Usage: node evaluate.mjs EXPRESSION CONTEXTS_AS_JSON
import { data, Evaluator, Lexer, Parser } from "@actions/expressions";

const [expression, contexts] = process.argv.slice(2);
const { tokens } = new Lexer(expression).lex();
const tree = new Parser(tokens, Object.keys(JSON.parse(contexts)), []).parse();
process.stdout.write(new Evaluator(tree, JSON.parse(contexts, data.reviver)).evaluate().coerceString());
