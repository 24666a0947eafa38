// packetdrill's script language. The tree that this gives is described in syntax.ts.
{
  let depth = 0;

  const at = () => {
    const { line, column } = location().start;
    return { line, column };
  };
  const written = () => text().trim().replace(/\s+/g, ' ');
  const within = (what, value, max) =>
    value <= max ? value : error(`${what} ${text()} is over the limit of ${max}`);
}

Script
  = _ settings:(@Setting _)* setUp:(@Untimed _)? events:(@Event _)* cleanUp:(@Untimed _)?
    { return { settings, events: [setUp, ...events, cleanUp].filter(Boolean) }; }

Setting "an --option line"
  = "--" name:$[a-z0-9_-]i+ value:(Blank "=" Blank @$(Quoted / Backticks / !Comment [^ \t\r\n])+)?
    stray:(Blank !("--" / Comment) [^\r\n])? {
      if (stray) error(`an option stands alone on its line, as --${name}=VALUE`);
      return { ...at(), name, value };
    }

Untimed
  = action:Command { return { ...at(), time: null, action }; }

Event
  = time:Time _ action:(Packet / Command / Code / Call) {
      const mayVary = action.kind === 'outbound' || action.kind === 'unsupported';
      if (!mayVary && (time.isAny || time.latestUs !== time.us))
        error('only an outbound segment may have * or a range as its time');
      if (action.kind === 'call' && action.endUs !== null && action.endUs < time.us)
        error('the call returns before it begins; both times count from the same moment');
      return { ...at(), time, action };
    }
  / "#" ![a-z]i { error('a comment begins with //, and not with #'); }
  / "#" name:$[a-z]i+ [^\n]* {
      const action = { kind: 'unsupported', text: written(), needs: `the directive #${name}` };
      return { ...at(), time: null, action };
    }

// Times

Time "a time"
  = "*" { return { isAny: true, isRelative: true, us: 0, latestUs: 0 }; }
  / plus:Plus us:Seconds latest:(_ "~" _ @Plus @Seconds)? {
      const [latestPlus, latestUs] = latest ?? [plus, us];
      if (latestPlus !== plus) error('both ends of a range need a +, or neither');
      if (latestUs < us) error('the range ends before it begins');
      return { isAny: false, isRelative: plus, us, latestUs };
    }

Plus
  = sign:("+" _)? { return sign !== null; }

Seconds "a time"
  = ([0-9]* "." [0-9]+ / [0-9]+) [mun]?"s" End { error('a time is in seconds, with no unit'); }
  / ([0-9]* "." [0-9]+ / [0-9]+) { return Math.round(1e6 * Number(text())); }

// Packets

Packet
  = [<>] _ (IpFields _)? needs:OtherProtocol (!NextEvent .)*
    { return { kind: 'unsupported', text: written(), needs }; }
  / direction:[<>] _ ip:(@IpFields _)? ports:(@Ports _)? flags:Flags _ span:Span
    ack:(_ "ack" _ @Uint32)? window:(_ "win" _ @Uint16)? urgent:(_ "urg" _ Uint16)?
    options:(_ @Options)? &(_ ([0-9+*.`#] / !.)) {
      const needs = [...(ip ?? []), flags, ...(Array.isArray(options) ? options : [])]
        .find((part) => part.needs)?.needs ?? (urgent && 'urgent data');
      if (needs) return { kind: 'unsupported', text: written(), needs };
      if (direction === '<' && window === null)
        error('an inbound segment needs its window, as in win 65535');
      if (direction === '<' && (options === 'any' || ip?.[0] === 'ect01'))
        error('only an outbound segment may leave its options or its ECN mark open');
      return {
        kind: direction === '<' ? 'inbound' : 'outbound',
        text: written(),
        mark: ip?.[0] ?? null,
        ports,
        flags: flags.letters,
        ...span,
        ack: ack ?? 0,
        window,
        options: options ?? [],
      };
    }

OtherProtocol "TCP flags"
  = name:$("icmp" / "udp") End { return name.toUpperCase(); }
  / ("ipv4" / "ipv6" / "gre" / "mpls" / "encap") End { return 'encapsulation'; }

NextEvent
  = "\n" Blank (Comment / "`" / ([+*] / [0-9]* "."? [0-9]+ !("." [0-9] / ":")))

IpFields
  = "[" _ @IpField|1.., _ "," _| _ "]"
  / "(" _ @IpField|1.., _ "," _| _ ")"

IpField "an ECN mark"
  = $("noecn" / "ect01" / "ect0" / "ect1" / "ce")
  / name:$("tos" / "ttl" / "flowlabel") _ Integer { return { needs: `the IP field ${name}` }; }

Ports
  = sport:Port _ ">" _ dport:Port { return { sport, dport }; }

Port
  = &([0-9]+ !(":" / ".")) @Uint16

Flags "TCP flags"
  = "-" { return { letters: '' }; }
  / letters:$[SFRPEWUA.]+ count:[0-7]? &Space {
      if (letters.includes('U')) return { needs: 'urgent data' };
      if (letters.includes('A')) return { needs: 'Accurate ECN, whose flag is A; ACK is a dot' };
      return count ? { needs: 'Accurate ECN' } : { letters };
    }

Span
  = seq:Uint32 _ ":" _ end:Uint32 _ "(" _ length:Uint16 _ ")" {
      if ((seq + length) % 2 ** 32 !== end)
        error(`${written()} does not add up: ${seq} + ${length} is not ${end}`);
      return { seq, length };
    }

Options
  = "<" _ "..." _ ">" { return 'any'; }
  / "<" _ @Option|1.., _ "," _| _ ">"

Option
  = "nop" { return { kind: 'nop' }; }
  / "eol" { return { kind: 'other', bytes: Uint8Array.of(0) }; }
  / "mss" _ mss:Uint16 { return { kind: 'mss', mss }; }
  / "wscale" _ shift:Uint8 { return { kind: 'wscale', shift }; }
  / "sackOK" { return { kind: 'sackOK' }; }
  / "sack" End blocks:(_ start:Uint32 _ ":" _ end:Uint32 { return { start, end }; })+
    { return { kind: 'sack', blocks }; }
  / "TS" _ "val" _ tsval:Uint32 _ "ecr" _ tsecr:Uint32
    { return { kind: 'timestamps', tsval, tsecr }; }
  / "FO" experimental:"EXP"? End cookie:(_ @Cookie)?
    { return { kind: 'cookie', hex: cookie ?? '', isExperimental: experimental !== null }; }
  / "md5" End [^,>]* { return { needs: 'the MD5 signature option' }; }
  / "ECN" End [^,>]* { return { needs: 'Accurate ECN' }; }

Cookie
  = $("TFO_COOKIE" End)
  / word:$[a-z0-9_]i+ {
      if (/^([0-9a-f]{2})+$/i.test(word)) return word;
      error(`the cookie ${word} is neither whole bytes of hex nor a defined name`);
    }

// Socket calls

Call
  = endUs:("..." _ @Seconds _)? call:Invocation { return { ...call, endUs }; }

Invocation
  = head:Head _ "=" _ result:Expression errno:(Blank @Name)? (Blank "(" [^)\n]* ")")?
    { return { kind: 'call', text: written(), ...head, result, errno }; }

Head
  = name:Name _ args:Arguments { return { name, args, head: written() }; }

Arguments
  = "(" @List ")"

List
  = Deeper _ items:Expression|.., _ "," _| _ { depth--; return items; }

Deeper
  = &{ return ++depth <= options.maxNesting || error(`brackets nest over ${options.maxNesting} deep`); }

Expression
  = terms:Term|1.., _ "|" _| { return terms.length === 1 ? terms[0] : { kind: 'or', items: terms }; }

Term
  = "..." { return { kind: 'any' }; }
  / value:Integer { return { kind: 'number', value }; }
  / text:Quoted "..."? { return { kind: 'string', text }; }
  / "[" items:List "]" { return { kind: 'array', items }; }
  / "{" items:List "}" { return { kind: 'struct', items }; }
  / name:Name args:Arguments? value:(_ "=" _ Deeper @Expression &{ return depth--; })?
    { return value ? { kind: 'field', name, value } : { kind: args ? 'macro' : 'symbol', name }; }

// Text for the shell and for Python, which have grammars of their own.

Command
  = source:Backticks { return { kind: 'command', text: written(), source, line: at().line }; }

Backticks "a command in backticks"
  = "`" @$[^`]* "`"
  / "`" { error('this backtick is never closed'); }

Code "code in %{ }%"
  = "%{" source:$(!"}%" .)* "}%" { return { kind: 'code', text: written(), source, line: at().line }; }
  / "%{" { error('this %{ is never closed by }%'); }

// Words and numbers

Quoted "a string"
  = '"' @$("\\" . / [^"\n])* '"'

Name "a name"
  = $([a-z_]i [a-z0-9_]i*)

End
  = ![a-z0-9_]i

Integer "a number"
  = ("0x" [0-9a-f]i+ / "-"? [0-9]+) End { return Number(text()); }

Unsigned "a number"
  = [0-9]+ End { return Number(text()); }

Uint8 = value:Unsigned { return within('the number', value, 255); }
Uint16 = value:Unsigned { return within('the number', value, 65535); }
Uint32 = value:Unsigned { return within('the number', value, 2 ** 32 - 1); }

Comment "a comment"
  = "//" [^\n]*
  / "/*" (!"*/" .)* "*/"
  / "/*" { error('this comment is never closed'); }

Space "space" = [ \t\r\n\u00a0]+ / Comment
Blank "space" = [ \t\u00a0]*
_ "space" = Space*
