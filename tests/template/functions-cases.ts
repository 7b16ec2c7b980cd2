function lines(text: TemplateStringsArray): string[] {
  return String.raw(text)
    .trim()
    .split(/\n| ; /)
    .map((line) => line.trim())
    .filter(Boolean);
}

export const data = {
  n: 7,
  f: 2.5,
  nothing: null,
  list: [1, "a", null, [2], { k: "v" }, 1, { k: "v" }, "", 0, false],
  map: { b: 1, a: { y: [1, 2], x: "<é>&\u2028" }, empty: "", nothing: null },
};

const mustListCalls = lines`
  append .list 1 ; push (splitList "," "a,b") 1 ; prepend .list 0 ; first .list ; first list ; last .list
  rest .list ; initial .list ; reverse .list ; uniq .list ; uniq (list 1 1.0 "1" 1) ; compact .list
  without .list .n "a" (dict "k" "v") ; has (dict "k" "v") .list ; has 1 .nothing ; has "z" .list
  slice .list 1 3 ; slice .list 2 ; slice .list ; chunk 3 .list ; chunk 2 list ; deepCopy .map
  regexMatch "^a.$" "aé" ; regexMatch "(?i)\\pL+\\d" "É" ; regexFind "[b-d]+" "abcde" ; regexFind "z" "a"
  regexFindAll "a*" "baaacé😀" -1 ; regexFindAll "." "abc" 2 ; regexFindAll "." "abc" 0
  regexSplit "z+" "pizzaz" -1 ; regexSplit "" "abc" -1 ; regexSplit "a*" "abaabaccadaaae" 5 ; regexSplit "," "" -1 ; regexSplit "," "a,b" 1 ; regexSplit "," "a,b" 0
  regexReplaceAll "a(x*)b" "-ab-axxb-" "$1W|$1|$$|$9|$|$0|$01" ; regexReplaceAll "(?P<n>é)|(b)" "aéb" "[$n$2]" ; regexReplaceAll "x*" "axb" "-"
  regexReplaceAll "(a)" "a" "\x24{1}b" ; regexReplaceAll "^a|\\bb" "aa b" "-" ; regexReplaceAllLiteral "a(x*)b" "-ab-" "$1"
  merge (dict "a" 0 "b" 1 "c" (dict "x" 1) "d" false "e" nil "l" (list 1)) (dict "a" 2 "b" 2 "c" (dict "x" 2 "y" 2) "d" true "e" 1 "l" (list 2) "z" "")
  merge (dict "a" 1 "b" (dict "x" 1) "c" "" "d" 1) (dict "a" (dict "x" 1) "b" 1 "c" (dict "x" 1) "d" nil "e" nil) (dict "f" list)
  mergeOverwrite (dict "a" 1 "b" 1 "c" (dict "x" 1 "z" 1) "d" true "l" (list 1)) (dict "a" 0 "b" nil "c" (dict "x" 2) "d" false "l" list "n" nil)
  mergeOverwrite (dict "a" 1 "b" (dict "x" 1) "c" (dict "x" 1) "d" (list 1)) (dict "a" (dict "x" 1) "b" 1 "c" dict "d" "s")
  toJson .map ; toJson (list 1e21 1e-7 0.5 "\xff\x01\b\x7f") ; toPrettyJson (list .map list dict) ; toRawJson .map ; toJson (semver "v1.2")
  fromJson "{\"a\":[1,2.5,1000000000,null],\"__proto__\":\"é\"}"
  toDate "2006-01-02" "2024-02-29" ; toDate "2006-01-02T15:04:05Z07:00" "2024-02-29T23:59:01.25-03:30" ; toDate "Mon Jan _2 3:04PM 06" "Tue Mar  5 1:07PM 24"
`;

/** Pipelines that succeed. */
export const pipelines = [
  ...mustListCalls,
  ...mustListCalls.map((call) => `must${call.charAt(0).toUpperCase()}${call.slice(1)}`),
  ...lines`
  hello ; trim " \t a b\u00a0\n" ; trim " \xff " | b64enc ; trimAll "$é😀" "é$5$😀" ; trimall "-" "--" ; trimPrefix "a" "aab" ; trimSuffix "b" "abb" ; trimSuffix "" "a"
  contains "b" "abc" ; hasPrefix "a" "abc" ; hasSuffix "a" "abc" ; trunc 2 "éa" ; trunc -2 "abc" ; trunc -9 "abc" ; trunc 0 "abc"
  substr 1 3 "abcd" ; substr -1 2 "abcd" ; substr 1 -1 "abcd" ; substr 1 9 "abcd" ; abbrev 5 "hello world" ; abbrev 3 "hello"
  abbrevboth 5 10 "1234 5678 9123" ; abbrevboth 5 8 "abcdefghijklmnopqrst" ; abbrevboth 20 8 "abcdefghijklmno" ; repeat 3 "ab" ; repeat 0 "a"
  indent 2 "a\n\nb\n" ; nindent 1 "" ; wrap 5 "ab cd efghijklm  n o p q" ; wrapWith 3 "|" "ab cd efghijklm  n o" ; wrap 0 "a b"
  replace "a" "$&" "banana" ; replace "" "-" "aé" ; replace "" "-" "" ; plural "a" "b" 1 ; plural "a" "b" 0
  quote "a\"é\n" 1 nil .list ; squote "a" nil 2.5 ; cat "a" nil 1 .map ; toString nil ; toString 1e6 ; toStrings .list ; toStrings 1 ; toStrings nil
  join "," .list ; join "," "a" ; sortAlpha (list "b" 10 9 "A") ; sortAlpha 1 ; splitList "," "a,,b" ; splitList "" "aé" ; splitList "," "" | len
  split "$" "a$b" ; splitn "$" 2 "a$b$c" ; splitn "$" 0 "a" ; splitn "$" -1 "a$b"
  upper "aéß" ; lower "AÉΣİ" ; title "hello wORLD it's a_b-c éa" ; untitle "Hello WORLD a-B" ; swapcase "This Is a.Test é" ; nospace " a b\tc" ; nospace "é é" ; initials " First try é"
  int "12" ; int "010" ; int "0x1F" ; int "1.0" ; int "1.5" ; int "1_0" ; int " 1" ; int -2.7 ; int true ; int nil ; int .list ; int64 "9223372036854775807" ; int64 "9223372036854775808"
  float64 "1e3" ; float64 "x" ; float64 .n ; float64 "-inf" ; atoi "010" ; atoi "1.0" ; atoi "99999999999999999999" ; toDecimal "0777" ; toDecimal 9
  add1 .f ; add ; add 1 "2" 3.9 ; add 9223372036854775807 1 ; sub 1 .n ; div -7 2 ; mod -7 2 ; mul 2 3 "4" ; max 1 "3" 2 ; biggest 1 2 ; min 1 -2.5
  add1f 0.1 ; addf 0.1 0.2 ; subf 7.5 2 3.3 ; mulf 1.1 1.1 1e20 ; divf 2 3 ; divf -10 4 3 ; maxf 1 2.5 ; minf 1 "0.5" ; ceil 1.1 ; floor -1.1 ; round 123.555 2 ; round -1.2 0 ; round 1.3 0 0.2 ; round 1250 -2
  until 3 ; until -2 ; until 0 ; untilStep 1 8 3 ; untilStep 5 0 -2 ; untilStep 0 5 -1 ; untilStep 0 5 0 ; seq ; seq 3 ; seq 0 ; seq -1 ; seq 2 -1 ; seq 0 2 10 ; seq 0 -2 -5 ; seq 0 -2 5 ; seq 5 2 0
  default "d" "" ; default "d" 0.0 ; default "d" .missing ; default "d" .n ; default "d" ; empty dict ; empty .f ; coalesce 0 "" .n ; all 1 "" ; all ; any 0 "a" ; ternary 1 2 false
  required "m" 0 ; required "m" false ; typeOf .map ; typeOf .f ; typeOf 1 ; typeOf (until 1) ; typeOf (splitList "" "") ; typeOf nil ; typeIs "string" "" ; typeIs "int64" .n
  typeIsLike "semver.Version" (semver "1") ; kindOf .list ; kindOf nil ; kindOf (semver "1") ; kindIs "map" .map ; kindIs "int64" .n ; deepEqual .map (deepCopy .map) ; deepEqual 1 1.0 ; deepEqual (list "a") (splitList "," "a")
  list 1 nil ; tuple 1 2 ; concat .list (list (list 1)) ; dict "a" 1 2 3 "odd" ; get .map "b" ; get .map "constructor" ; set (dict) "__proto__" 1 ; unset (dict "a" 1 "b" 2) "a"
  hasKey .map "nothing" ; hasKey .map "toString" ; pluck "b" .map dict .map ; keys .map (dict "z" 1) | sortAlpha ; values (dict "a" 1) ; pick .map "b" "z" ; omit .map "a" ; dig "a" "y" 0 .map ; dig "z" "y" 0 .map
  regexMatch "(" "a" ; regexQuoteMeta "1.2-[a]{b}^$|\\é" ; b64enc "é\xff" ; b32enc "abcdef" ; b32enc "" ; b32enc "\xff\xfe\x00" | b32dec | b64enc
  sha1sum "é" ; sha256sum "é" ; adler32sum (repeat 999 "é") ; decryptAES "secretkey" "30tEfhuJSVRhpG97XCuWgz2okj7L8vQ1s6V9zVUPeDQ=" ; decryptAES "k" ""
  derivePassword 1 "long" "password" "user" "example.com" ; derivePassword 2 "maximum" "p" "u" "s" ; derivePassword 1 "basic" "p" "u" "s" ; derivePassword 1 "x" "p" "u" "s"
  urlParse "HTTPS://u%41:p@Example.com:443/a%20b/../c?x=%20#f%20g" ; urlParse "mailto:a@b" ; urlParse "/a?b" ; urlParse "http://[::1]:80"
  urlJoin (urlParse "https://u:p%40@h:1/a%20b?x=1#f") ; urlJoin (dict "host" "h" "path" "é?" "fragment" "a b") ; urlJoin (dict "scheme" "s") ; urlJoin (dict "scheme" "file" "path" "/a") ; urlJoin (dict "scheme" "m" "opaque" "a@b")
  semver "v1.2" ; (semver "1.2.3-a.1+b").Prerelease ; (semver "1.2.3+b").Metadata ; (semver "v1.2.3").Original ; (semver "1.2.3").Minor | int ; (semver "1.2.3-a").IncPatch | toString ; (semver "1.2.3").IncMajor | toString
  (semver "1.0.0-a.2").Compare (semver "1.0.0-a.10") ; (semver "1.0.0-a").LessThan (semver "1.0.0-1") ; semverCompare ">=1.20-0" "v1.30.2-gke.1"
  toJson (float64 "nan") ; toYaml (float64 "nan") ; toYaml .map ; toYaml .list ; toYaml nil ; toYaml (list 1e6 1e19 1e20 1234567.5 1e-5 -0.0 list dict)
  toYaml (dict "a10" 1 "a9" 1 "a09" 1 "B" 1 "_" 1 "1" 1 "a100" 1 "a101" 1 "a19" 1 (repeat 129 "k") (list 1) "a\nb" (dict "a" 1))
  toToml .map ; toToml (dict "a" 1.0 "z" (dict "b" (dict "c" (list 1 "x" (dict "k" 1)))) "l" (list (dict "a" 1) (dict "b" (dict "c" 1e22))) "a b" "\"\n") ; toToml (dict "a" (list nil)) ; toToml 1 ; toToml dict
  fromYaml "a: 010\nb: [yes, 1e9]\n1: x" ; fromYaml "" ; fromYaml "- a" | keys ; fromYaml "a: [" | keys ; fromJson "[1]" | keys ; fromJson "{" | keys ; fromJson "null"
  fromYamlArray "- 1\n- a" ; fromYamlArray "a: 1" | len ; fromJsonArray "[1,{}]" ; fromJsonArray "x" | len
  duration "95" ; duration .n ; duration "-3600" ; duration "x" ; durationRound "2h10m5s" ; durationRound "2400h" ; durationRound "1h" ; durationRound "1.5m" ; durationRound "x"
  toDate "2006-01-02" "2023-02-29" ; toDate "2006" "2024" | unixEpoch ; toDate "2006" "1960" | mustDateModify "-1.5s" ; toDate "2006" "2024" | must_date_modify "36h"
  (toDate "2006-01-02 15" "2024-03-05 17").Format "Monday January _2 03pm .000 Z07:00 MST 06" ; (toDate "2006" "2024").Year ; (toDate "2006" "2024").After (toDate "2006" "2023")
  tpl "{{ .n | add1 }}" . ; include "greeting" .n | upper
  `,
  ...cross(
    ["camelcase", "snakecase", "kebabcase"],
    [
      "",
      "_",
      "a_b__c FOO_bar _x_",
      "_lead-ing",
      "HTTPServer",
      "NoHTTPS",
      "GO PATH",
      "http2xx",
      "HTTP20xOK",
      "Duration2m3s",
      "Bld4Floor3rd",
      "a.b/C",
      "v1Beta1",
      "éÉa",
      "fooBar",
      "a1_b",
      "2B",
      "a+b",
    ],
  ),
  ...cross(
    ["base", "dir", "clean", "ext", "isAbs", "osBase", "osDir", "osClean", "osExt", "osIsAbs"],
    ["", "/", "//a//b.c/", "../a/../.x", "a.b/c", "./"],
  ),
  ...cross(
    ["b64dec"],
    ["w6k=", "YQ==", "Y\nQ=\n=\n", "YQ", "YQ=", "Y===", "YQ=a", "YQ==YQ==", "a b", "YW-_", "YWJj\n", "="],
  ),
  ...cross(
    ["b32dec"],
    ["ME======", "MFRGGZDF", "ME", "ME==", "M=======", "MFR=====", "me======", "ME===A=="],
  ),
  ...[
    "1.2.3",
    "=1.2",
    "1.x",
    "*",
    "!=1.2.3",
    "!=1.x",
    ">1.2",
    ">1",
    ">1.2.3",
    "<1.2",
    "<=1.2",
    "<=1.2.3",
    ">= 1.2, < 2",
    ">=1 <1.3",
    "~1.2.3",
    "~1",
    "~>0.0.0",
    "^1.2",
    "^0.2.3",
    "^0.0.3",
    "^0",
    "^0.0",
    "1.2 - 1.3",
    "<1 || >=2",
    ">=1.2.3-0",
    ">=1.0.0-0 <2",
  ].flatMap((constraint) =>
    cross(
      [`semverCompare "${constraint}"`],
      ["0.0.3", "0.0.4", "0.2.5", "1.2.0", "1.2.3", "1.2.9", "1.3.5", "2.0.0", "1.2.4-rc.1"],
    ),
  ),
];

export const failingPipelines = lines`
  fail "no" ; required "m" "" ; required "m" .missing ; b64dec .missing ; append .nothing 1 ; first "a" ; has 1 "a" ; slice .list 3 1
  div 1 0 ; divf 1 0 ; repeat -1 "a" ; indent -1 "a" ; substr 3 1 "abcd" ; dig "b" "c" 0 .map ; regexFind "(?=a)" "a" ; mustRegexMatch "(a)\\1" "aa"
  mustFromJson "{" ; mustToJson (float64 "nan") ; semver "x" ; semverCompare "one" "1.0.0" ; urlParse "http://a:b" ; mustToDate "2006" "x"
`;

function cross(calls: string[], texts: string[]): string[] {
  return calls.flatMap((call) => texts.map((text) => `${call} ${JSON.stringify(text)}`));
}
