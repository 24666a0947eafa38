// The little of the shell that a list of settings needs: simple commands, quotes and redirections.
// Whatever goes beyond that is kept as text, with no words, so that it can be named.

List
  = @(Gap @Command)* Gap

Command
  = words:Word|1.., _| targets:(_ @Redirection)* (_ "||" _ ("true" / ":"))? _ &CommandEnd {
      const target = targets.find((each) => each !== '/dev/null') ?? null;
      return { words, target, text: text().trim(), line: location().start.line };
    }
  / ("\\" "\r"? . / [^\n])+
    { return { words: null, target: null, text: text().trim(), line: location().start.line }; }

/** Gives the file that output goes to. */
Redirection
  = [12]? ">&" [12] { return '/dev/null'; }
  / [12&]? ">" ">"? _ @$[a-z0-9_./-]i+

/** Its pieces are text, or arithmetic that is still to be worked out. */
Word
  = !("#" / Redirection) pieces:(Bare / Expansion / SingleQuoted / DoubleQuoted)+
    { return pieces.flat(); }

Bare = $[^ \t\r\n;&|<>()'"`$\\*?]+
SingleQuoted = "'" @$[^']* "'"
DoubleQuoted = '"' @($[^"$`\\]+ / Expansion)* '"'

Expansion
  = "$((" arithmetic:$([^()]+ / "(" [^()]* ")")* "))" { return { arithmetic }; }
  / "${PPID}"
  / "$PPID"

CommandEnd = [;#\r\n] / "&&" / !.
Gap = ([ \t\r\n;] / "&&" / "\\" "\r"? "\n" / "#" [^\n]*)*
_ = ([ \t] / "\\" "\r"? "\n")*
