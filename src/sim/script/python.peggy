// The little of Python that a script's assertions need, with Python's order of operators.
{
  let depth = 0;

  const chain = (kind, first, rest) => (rest.length === 0 ? first : { kind, first, rest });
}

Block
  = @(Gap @Statement)* Gap

/** The shell's $(( )) reads much the same. */
Arithmetic
  = _ @BitOr _

Statement
  = "assert" End _ test:Written _ ("," Rest)? &StatementEnd
    { return { ...test, line: location().start.line }; }
  / Rest { return { test: null, text: text().trim(), line: location().start.line }; }

Written
  = test:Or { return { test, text: text().replace(/(\s|\\\r?\n)+/g, ' ') }; }

Rest
  = ("\\" "\r"? . / '"' ("\\" . / [^"\n])* '"' / "'" ("\\" . / [^'\n])* "'" / [^;#\n])+

StatementEnd = [;#\r\n] / !.
Gap = ([ \t\r\n;] / "\\" "\r"? "\n" / "#" [^\n]*)*

Or = first:And rest:(_ @"or" End _ @And)* { return chain('binary', first, rest); }
And = first:Not rest:(_ @"and" End _ @Not)* { return chain('binary', first, rest); }
Not = operators:(@"not" End _)* operand:Comparison
  { return operators.length === 0 ? operand : { kind: 'unary', operators, operand }; }
Comparison = first:BitOr rest:(_ @$("==" / "!=" / [<>] "="?) _ @BitOr)*
  { return chain('comparison', first, rest); }
BitOr = first:BitXor rest:(_ @"|" _ @BitXor)* { return chain('binary', first, rest); }
BitXor = first:BitAnd rest:(_ @"^" _ @BitAnd)* { return chain('binary', first, rest); }
BitAnd = first:Shift rest:(_ @"&" _ @Shift)* { return chain('binary', first, rest); }
Shift = first:Sum rest:(_ @("<<" / ">>") _ @Sum)* { return chain('binary', first, rest); }
Sum = first:Product rest:(_ @[+-] _ @Product)* { return chain('binary', first, rest); }
Product = first:Unary rest:(_ @("*" / "//" / "/" / "%") _ @Unary)*
  { return chain('binary', first, rest); }
Unary = operators:(@[~-] _)* operand:Atom
  { return operators.length === 0 ? operand : { kind: 'unary', operators, operand }; }

Atom
  = ("0x" [0-9a-f]i+ / [0-9]+ ("." [0-9]+)?) End { return { kind: 'number', value: Number(text()) }; }
  / name:$([a-z_]i [a-z0-9_]i*) { return { kind: 'name', name }; }
  / "(" Deeper _ inner:Or? _ closed:")"? &{ depth--; return inner && closed; } { return inner; }

Deeper
  = &{ return ++depth <= options.maxNesting || error(`brackets nest over ${options.maxNesting} deep`); }

End = ![a-z0-9_]i
_ = ([ \t] / "\\" "\r"? "\n")*
