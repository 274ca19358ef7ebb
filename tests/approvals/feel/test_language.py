"""Each case is an expression and its value, written as `string()` would write it."""

import pytest

from approvals import feel
from approvals.feel.notation import to_text


def cases(text):
    return [tuple(line.strip().rsplit("  =>  ", 1)) for line in text.strip().splitlines()]


SYNTAX = r"""
    0.1 + 0.2 = 0.3  =>  true
    1 + 2 * 3 - 4 / 8  =>  6.5
    -3 ** 2  =>  9
    2 ** 3 ** 2  =>  64
    1 / 3  =>  0.3333333333333333333333333333333333
    1 / 0  =>  null
    1.5e3 + .5  =>  1500.5
    1 + /* two */ 2 // three  =>  3
    "a" + 1  =>  null
    "\u00e9\"\U01F40E" = "é\"\ud83d\udc0e"  =>  true
    null = null  =>  true
    1 = "1"  =>  null
    true = 1  =>  null
    false and null  =>  false
    true and null  =>  null
    null or true  =>  true
    and([true, false]) or or(false, true)  =>  true
    1 + if null then 1 else 2 + 3  =>  6
    2 between 1 and 3 and true  =>  true
    5 in (1, >4)  =>  true
    5 in [1..5[  =>  false
    1 in ]1..5]  =>  false
    3 in [[1..2], ]2..4[]  =>  true
    "b" in ["a", "b"]  =>  true
    null in [1..2]  =>  null
    [1, 2, 3][-1]  =>  3
    [1, 2, 3][4]  =>  null
    [][1]  =>  null
    [1, 2, 3][item > 1]  =>  [2, 3]
    [{number: 1, b: 2}, {number: 2, b: 3}][number = 2].b[1]  =>  3
    {a: 1, b: a + 1}  =>  {a: 1, b: 2}
    {a: 1, a: 2}  =>  null
    {net-price: 2, b: net-price * 2}.b  =>  4
    {"Profit and loss": 2, b: Profit and loss}.b  =>  2
    for i in 3..1, j in [10] return i * j  =>  [30, 20, 10]
    for i in 1..4 return if i = 1 then 1 else i * partial[-1]  =>  [1, 2, 6, 24]
    for d in @"2024-02-28"..@"2024-03-01" return d.day  =>  [28, 29, 1]
    some x in [1, 2], y in [x] satisfies y = 2  =>  true
    every x in [] satisfies false  =>  true
    every x in null satisfies true  =>  null
    every x in [1, null] satisfies x > 0  =>  null
    {f: function(n) if n < 2 then 1 else n * f(n - 1), r: f(20)}.r  =>  2432902008176640000
    (function(a, b) a - b)(b: 1, a: 3)  =>  2
    (function(a: number) a)([1])  =>  1
    (function(a: list<number>) a)(1)  =>  [1]
    (function(a: date and time) a)(@"2026-01-31")  =>  2026-01-31T00:00:00Z
    (function(a: number) 1)("x")  =>  null
    (function(f) f(-1))(abs)  =>  1
    [{a: 1}] instance of list<context<a: number>>  =>  true
    [1..2] instance of range<string>  =>  false
    abs instance of function<number> -> number  =>  true
    null instance of Any  =>  false
    (<= 5).end included  =>  true
"""

TEMPORAL = """
    @"2024-01-31" + @"P1M"  =>  2024-02-29
    @"2026-01-01" - @"PT1H"  =>  2025-12-31
    @"2026-03-01" - @"2026-02-01"  =>  P28D
    @"2026-03-28T12:00:00@Europe/Paris" + @"P1D"  =>  2026-03-29T13:00:00@Europe/Paris
    @"2026-07-01T12:00:00@Europe/Paris" = @"2026-07-01T10:00:00Z"  =>  true
    is(@"2026-07-01T12:00:00+02:00", @"2026-07-01T10:00:00Z")  =>  false
    @"2026-07-01T12:00:00" < @"2026-07-01T13:00:00Z"  =>  null
    @"2026-07-01" < @"2026-07-01T13:00:00Z"  =>  true
    @"23:30:00" + @"PT1H"  =>  00:30:00
    @"P1Y" / 4  =>  P3M
    @"P1D" / @"PT6H"  =>  4
    (-@"P1DT2H").hours  =>  -2
    date("-999999999-12-31") + @"P1D"  =>  -999999998-01-01
    date("2026-02-30")  =>  null
    date and time("2026-12-31T24:00:00")  =>  2027-01-01T00:00:00
    date and time(date(2026, 1, 2), time(3, 4, 5.5, @"-PT2H"))  =>  2026-01-02T03:04:05.5-02:00
    time("10:00:00@No/Where")  =>  null
    duration("PT90M0.25S")  =>  PT1H30M0.25S
    years and months duration(@"2024-03-31", @"2026-03-30")  =>  P1Y11M
    [day of week(@"2026-01-01"), month of year(@"2026-01-01")]  =>  ["Thursday", "January"]
    [day of year(@"2024-12-31"), week of year(@"2027-01-01")]  =>  [366, 53]
    [now() instance of date and time, today() instance of date, now() = now(), now(1)]  =>  [true, true, true, null]
"""

LIBRARY = r"""
    [decimal(2.5, 0), round half up(-2.5, 0), round half down(2.5, 0)]  =>  [2, -3, 2]
    [floor(-1.56, 1), ceiling(1.1), round up(-1.1, 0), round down(1.9, 0)]  =>  [-1.6, 2, -2, 1]
    [modulo(-12, 5), sqrt(16), sqrt(-1), log(1), exp(0), abs(@"-P1D")]  =>  [3, 4, null, 0, 1, @"P1D"]
    [odd(-3), even(3), even(1e40), odd(1e40), modulo(1e40, 7)]  =>  [true, false, true, false, 4]
    [sum(1, 2), sum([]), sum([1, null]), product([2, 3]), mean(1, 2)]  =>  [3, null, null, 6, 1.5]
    [median(3, 1, 2, 4), mode(2, 1, 2, 1), stddev(1, 3, 5)]  =>  [2.5, [1, 2], 2]
    [min("b", "a"), max([@"P1D", @"PT1H"]), max(1, "a")]  =>  ["a", @"P1D", null]
    [all(true, null), any([null, true]), not(1)]  =>  [null, true, null]
    [number("1.234,5", ".", ","), number("1,2"), number("NaN")]  =>  [1234.5, null, null]
    substring(string: "foobar", start position: -3, length: 2)  =>  ba
    substring(text: "foobar", start position: 1)  =>  null
    [substring before("a-b", "-"), substring after("a-b", "x"), upper case(["ß"])]  =>  ["a", "", "SS"]
    string length("中文")  =>  2
    [contains("ab", "b"), starts with("ab", "b"), ends with("ab", "b")]  =>  [true, false, true]
    string join(["a", null, "b"], ", ")  =>  a, b
    replace("banana", "(an)+", "[$0|$1|\$]")  =>  b[anan|an|$]a
    replace("a.b", ".", "$", "q")  =>  a$b
    replace("abc", "x*", "-")  =>  null
    split("a; b;", ";\s*")  =>  ["a", "b", ""]
    [matches("B", "^[a-z-[aeiou]]$", "i"), matches("e", "[a-z-[aeiou]]")]  =>  [true, false]
    matches("a\n", "a$")  =>  false
    [matches("AB", "(?i)a(?=b)"), matches("a", "("), matches("a", "a", "z")]  =>  [true, null, null]
    [sublist([1, 2, 3], -2, 1), append([1], 2, [3]), concatenate([1], [2])]  =>  [[2], [1, 2, [3]], [1, 2]]
    [insert before([1, 3], 2, 2), remove([1, 2], 1), remove([1], 2)]  =>  [[1, 2, 3], [2], null]
    reverse([1, 2])  =>  [2, 1]
    [index of([1, 2, 1], 1), union([1, 2], [2.0, true]), flatten([[1, [2]], 3])]  =>  [[1, 3], [1, 2, true], [1, 2, 3]]
    [list contains([null], null), count([[1, 2]]), distinct values([{a: 1}, {a: 1.0}])]  =>  [true, 1, [{a: 1}]]
    [sort([1, 3, 2], function(a, b) a > b), sort(["b", "a"])]  =>  [[3, 2, 1], ["a", "b"]]
    [list replace([1, 2], -1, 9), list replace([1, 5], function(old, new) old < new, 3)]  =>  [[1, 9], [3, 5]]
    [get value({a: 1}, "a"), context(get entries({a: 1}))]  =>  [1, {a: 1}]
    context put({a: {b: 1}}, ["a", "c"], 2)  =>  {a: {b: 1, c: 2}}
    context merge([{a: 1}, {a: 2, b: 3}])  =>  {a: 2, b: 3}
    [range("(1..5]"), range("[5..1]"), range("[a..b]")]  =>  [(1..5], null, null]
    [before(1, (1..5]), after([1..5], 1), meets([1..5], [5..9]), met by([5..9], [1..5))]  =>  [true, false, true, false]
    [overlaps([1..5), [5..9]), overlaps before([1..5], [3..8]), during(5, < 9)]  =>  [false, true, true]
    [starts(1, [1..5]), finished by([1..9], [5..9]), coincides(1, 1), before(1, "a")]  =>  [true, true, true, null]
"""


@pytest.mark.parametrize(("text", "wanted"), cases(SYNTAX) + cases(TEMPORAL) + cases(LIBRARY))
def test_value(text, wanted):
    assert to_text(feel.compile(text).evaluate({})) == wanted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("1 +", "ends too early"),
        ("a == b", "Write = for equality"),
        ("a && b", "Cannot read '&& b', at character 3"),
        ('"open', "never closed"),
        ("1 /* open", "never closed"),
        ("x instance of money", "no type 'money'"),
        ('function(x) external {java: {class: "java.lang.Math"}}', "External functions"),
    ],
)
def test_bad_text_is_named_when_compiled_and_null_when_evaluated(text, message):
    with pytest.raises(feel.FeelSyntaxError, match=message):
        feel.compile(text)
    assert feel.evaluate(text, {}) is None
