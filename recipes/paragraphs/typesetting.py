"""Makes up pages in HTML, each in a style of its own. Every block carries its label as a colour."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

COLOURS = ("#000", "#000", "#000", "#333", "#555", "#777", "#246", "#27b", "#a22", "#173", "#d71")
BULLETS = ("disc", "disc", "disc", "square", "circle", "'– '", "'- '", "'•  '", "'➢ '", "'✓ '")
NUMBERS = ("decimal", "decimal", "decimal", "lower-alpha", "lower-roman", "upper-alpha", "bracketed", "cited")
SHAPES = {(595, 842): 5, (612, 792): 4, (432, 648): 2, (840, 480): 1.2, (595, 300): 0.6, (595, 120): 0.5}
STYLE = """
* { box-sizing: border-box; print-color-adjust: exact; orphans: 1; widows: 1; margin: 0 }
main { break-after: page; contain: strict; display: flex; flex-direction: column }
.key * { color: transparent !important; border-color: transparent !important; background: none !important }
.key [title] { background: var(--label) !important }
@counter-style bracketed { system: extends decimal; prefix: "("; suffix: ") " }
@counter-style cited { system: extends decimal; prefix: "["; suffix: "] " }
""" + "".join(f"@page p{height} {{ size: {width}pt {height}pt; margin: 0 }}" for width, height in SHAPES)


@dataclass(frozen=True)
class Texts:
    sentences: Sequence[str]
    titles: Sequence[str]

    @classmethod
    def of_handbook(cls, folder: Path) -> "Texts":
        source = " ".join(" ".join(page.read_text("utf-8").split()) for page in sorted(folder.glob("*.html")))

        def found(pattern: str) -> list[str]:
            return [re.sub("<[^>]*>", "", each).strip() for each in re.findall(pattern, source)]

        paragraphs = found(r'<div class="para">(.*?)</div>')
        prose = html.unescape(" ".join(each for each in paragraphs if "→" not in each))
        sentences = [
            each for each in re.split(r"(?<=[.?!]) (?=[^a-z])|(?<=。)", prose) if 8 < len(each) < 300
        ]
        titles = [re.sub(r"^\S*\d\.\s", "", each) for each in found(r'<h[2-4] class="title">(.*?)</h')]
        return cls([html.escape(each.strip()) for each in sentences], list(filter(None, titles)))


class Typesetter:
    """One page. A block's red and green give its number, and its blue whether it is a heading."""

    def __init__(self, random: Random, texts: Texts, families: Sequence[str]) -> None:
        self._random, self._texts, self._count = random, texts, 0
        pick, between = random.choice, random.uniform
        self._size = width, height = random.choices(list(SHAPES), list(SHAPES.values()))[0]
        self._is_slide = width > 800
        self._columns = pick((1, 1, 1, 1, 2, 2, 2, 3) if width > 500 else (1,))
        self._em = between(13, 24) if self._is_slide else between(9, 13.5) - 0.7 * self._columns
        self._margin = min(between(30, 95), height / 6)
        self._family, self._other_family = pick(families), pick(families)
        self._leading = between(1.5, 2.2) if self._chance(0.15) else between(1.1, 1.55)
        indent, space = between(0.8, 3.5), pick((between(0.3, 0.8), between(0.6, 1.6), self._leading))
        self._indent, self._space = pick([(indent, 0.0)] * 4 + [(0, space)] * 7 + [(indent, space)] * 2)
        self._is_hyphenated, self._is_numbered = self._chance(0.3), self._chance(0.35)
        self._in_sentence_case, self._emphasis = self._chance(0.5), pick((0, 0.02, 0.1, 0.25))
        self._lead_share = pick((0, 0, 0, 0.15, 0.7))
        self._heading_styles = [self._heading_style(size) for size in (2.4, 1.6, 1.2)]

    def page(self) -> str:
        pick, (width, height) = self._random.choice, self._size
        makers = {
            self._paragraph: pick((2, 6, 12)) / (1 + 3 * self._is_slide),
            self._section: pick((0, 1.5, 3)),
            self._list: pick((0, 1, 3)) + 2 * self._is_slide,
            self._figure: pick((0, 0, 1.5)),
            self._references: 3 * self._chance(0.08),
            self._quotation: 0.3,
            self._lines: pick((0, 0.3, 1.2)),
            self._table: 0.2,
        }
        top = self._title() if self._chance(0.25 + 0.6 * self._is_slide) else ""
        # A page often starts in the middle of a sentence.
        body = "" if top or self._chance(0.5) else self._block(self._prose(4).split(" ", 3)[-1], "")
        count = self._random.randint(1, 5) if self._chance(0.15) else 14 * self._columns
        body += "".join(make() for make in self._random.choices(list(makers), list(makers.values()), k=count))
        ink, paper = pick([("#000", "#fff")] * 12 + [("#444", "#fff"), ("#222", "#e8e4dc"), ("#fff", "#345")])
        return (
            f'<main style="page:p{height};width:{width - 1}pt;height:{height - 1}pt;padding:{self._margin}pt;'
            f"color:{ink};background:{paper};"
            f"font:{self._em}pt/{self._leading} '{self._family}';text-align:{pick(('left', 'justify'))}\">"
            f'{top}<div style="flex:1;min-height:0;overflow:hidden;columns:{self._columns};column-fill:auto;'
            f'column-gap:{self._random.uniform(1.2, 3)}em">{body}</div>{self._margins()}</main>'
        )

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _block(self, text: str, style: str, tag: str = "div", *, is_heading: bool = False) -> str:
        self._count += 1
        label = f"rgb({self._count % 16 * 16},{self._count // 16 % 16 * 16},{128 * is_heading})"
        return f'<{tag} title style="--label:{label};{style}">{text}</{tag}>'

    def _words(self, most: int) -> str:
        sentence = html.unescape(self._random.choice(self._texts.sentences))
        count = self._random.randint(1, most)
        words = sentence[: 3 * count] if sentence[0] > "\u2e80" else " ".join(sentence.split()[:count])
        return html.escape(words.rstrip(".,:;。"))

    def _name(self) -> str:
        words = re.findall(r"[^\W\d_]{4,9}", self._words(30)) or ["Anon"]
        return " ".join(self._random.choices(words, k=self._random.randint(1, 3))).title()

    def _prose(self, most: int) -> str:
        sentences = []
        for _ in range(self._random.randint(1, most)):
            words = self._random.choice(self._texts.sentences).split(" ")
            if self._is_hyphenated:
                words = [re.sub(r"^([a-z]{3,5})(?=[a-z]{3})", "\\1\xad", word) for word in words]
            if self._chance(0.15):
                words.insert(self._random.randrange(len(words)) + 1, self._name() + " " + self._name())
            if self._chance(0.06):
                words[-1] = f"{words[-1][:-1]} ({self._name()} {self._random.randint(1950, 2030)})."
            if self._chance(self._emphasis):
                at, tag = self._random.randrange(len(words)), self._random.choice("biiu")
                words[at] = f"<{tag}>{words[at]}"
                words[min(at + self._random.randint(0, 12), len(words) - 1)] += f"</{tag}>"
            note = f"<sup style='line-height:0'>{self._random.randint(1, 40)}</sup>" * self._chance(0.04)
            sentences.append(" ".join(words) + note)
        return " ".join(sentences)

    def _lead(self, share: float) -> str:
        """A paragraph's first words in other type, which make no heading."""
        style = self._random.choice(
            ("font-weight:bold",) * 3 + ("font-style:italic", "font-variant:all-small-caps")
        )
        return f"<span style='{style}'>{self._words(5)}{self._random.choice('.:')}</span> " * self._chance(
            share
        )

    def _paragraph(self, *, is_first: bool = False, end: str = "") -> str:
        text = self._lead(self._lead_share) + self._prose(self._random.choice((1, 3, 6, 9)))
        indent = 0 if is_first and self._chance(0.6) else self._indent
        return self._block(
            text[:-1] + end if end else text, f"text-indent:{indent}em;margin-bottom:{self._space}em"
        )

    def _heading_style(self, largest: float) -> str:
        pick, between = self._random.choice, self._random.uniform
        size = 1 if largest < 2 and self._chance(0.35) else between(1 + (largest - 1) / 4, largest)
        marks = {
            "font-weight:bold": 0.68,
            "text-transform:uppercase": 0.17,
            "font-style:italic": 0.12,
            "font-variant:small-caps": 0.04,
            "text-decoration:underline": 0.04,
            "color:#fff;background:#357;padding:.2em": 0.03,
        }
        chosen = [mark for mark, share in marks.items() if self._chance(share)]
        chosen = chosen or [pick(list(marks)[:3])] * (size < 1.15)
        above = between(0.6, 2) + self._space / 2
        return (
            f"font-size:{size}em;font-family:'{pick((self._family, self._other_family))}';"
            f"line-height:{between(1.05, max(self._leading, 1.3))};break-after:avoid;"
            f"text-align:{pick(('left',) * 4 + ('center',))};"
            f"margin:{above}em 0 {pick((0, 1, 1)) * between(0.2, above)}em;"
            + f"color:{pick(COLOURS)};" * self._chance(0.5)
            + "border-bottom:1px solid;" * self._chance(0.08)
            + ";".join(chosen)
        )

    def _heading(self, level: int) -> str:
        pick = self._random.choice
        text = self._words(16) if self._chance(0.2) else pick(self._texts.titles)
        text = (text.capitalize() if self._in_sentence_case else text) + pick([""] * 16 + [":", "?"])
        if self._is_numbered and level:
            number = ".".join(str(self._random.randint(1, 9)) for _ in range(level + self._chance(0.3)))
            number = pick([number] * 5 + [number + "."] * 4 + ["IV.", "B.", f"{self._words(1)} {number}:"])
            text = number + pick((" ", " ", "&emsp;")) + text
        return self._block(text, self._heading_styles[level], is_heading=True)

    def _section(self) -> str:
        headings = "".join(map(self._heading, self._random.choice(([1], [1], [1], [2], [2], [2], [1, 2]))))
        return headings + (self._list() if self._chance(0.2) else self._paragraph(is_first=True))

    def _title(self) -> str:
        align = f"text-align:{'center' if 'center' in self._heading_styles[0] else 'left'}"
        style = f"{align};margin-bottom:1em;font-size:{self._random.uniform(0.9, 1.25)}em"
        authors = ", ".join(self._name() for _ in range(self._random.randint(1, 6)))
        byline = self._block(authors, style) + self._block(f"{self._words(7)}<br>{self._words(4)}", style)
        return self._heading(0) + byline * self._chance(0.35)

    def _list(self, depth: int = 0) -> str:
        pick, between = self._random.choice, self._random.uniform
        space, length, end = (
            pick((0, 0, between(0.2, 1), self._space)),
            pick((4, 9, 20, 0, 0)),
            pick(("", "", ".", ";")),
        )
        lead, in_lower_case, items = pick((0, 0, 0, 1)), self._chance(0.15), ""
        for _ in range(self._random.randint(2, 7)):
            text = self._words(length) + end if length else self._lead(lead) + self._prose(pick((1, 1, 3)))
            items += self._block(
                text[0].lower() + text[1:] if in_lower_case else text, f"margin-bottom:{space}em", "li"
            )
            items += self._list(1) if not depth and self._chance(0.08) else ""
        place = (
            f"padding-left:{between(1.5, 4)}em"
            if self._chance(0.85)
            else "padding:0;list-style-position:inside"
        )
        style = f"list-style-type:{pick(pick((BULLETS, NUMBERS)))};{place};margin-bottom:{self._space}em"
        opening = self._paragraph(end=":") if not depth and self._chance(0.4) else ""
        return f'{opening}<ol style="{style}">{items}</ol>'

    def _references(self) -> str:
        pick = self._random.choice
        style = f"padding-left:2em;text-indent:-2em;font-size:.92em;margin-bottom:{pick((0, self._space))}em"

        def entry() -> str:
            authors = ", ".join(
                f"{self._name()}, {pick('ABJKMRS')}." for _ in range(self._random.randint(1, 4))
            )
            year, page = self._random.randint(1950, 2030), self._random.randint(1, 900)
            end = pick((f"{page}–{page + 12}.", f"{year}.", f"https://doi.org/10.{year}/{page}"))
            return f"{authors} ({year}). {self._words(16)}. <i>{self._name()} {self._name()}</i>, {end}"

        return "".join(self._block(entry(), style) for _ in range(self._random.randint(3, 9)))

    def _quotation(self) -> str:
        pick = self._random.choice
        style = pick(
            (
                "font-style:italic",
                "font-size:.9em",
                "font-weight:bold",
                "font-size:1.3em",
                "text-align:center",
            )
        )
        return self._block(self._prose(3), f"margin:1em {pick((0, 2, 3))}em;{style}")

    def _lines(self) -> str:
        """Lines that belong together, as in an address, a form or a table of contents."""
        pick, number = self._random.choice, self._random.randint
        line = pick((
            self._name,
            lambda: pick((self._name(), f"{number(1, 999)} {self._name()}", self._words(4).upper())),
            lambda: f"{self._name()}: {pick((self._name(), self._words(6), number(1, 99999)))}",
            lambda: f"{pick(self._texts.titles)}<span style='float:right'>{number(1, 300)}</span>",
            lambda: self._words(7) + pick(("", ",", ",", ".")),
        ))  # fmt: skip
        style = f"margin:{self._leading}em 0;text-align:{pick(('left',) * 4 + ('center', 'right'))}"
        return self._block("<br>".join(line() for _ in range(number(1, 6))), style)

    def _caption(self, *names: str) -> str:
        pick = self._random.choice
        name = f"{pick(names)} {self._random.randint(1, 12)}{pick(('.', ':', '.2', ''))} " * self._chance(
            0.85
        )
        style = pick(("", "", "font-style:italic", "font-weight:bold" * bool(name)))
        style += f";font-size:{pick((0.8, 0.9, 1))}em;margin:.6em 0;text-align:{pick(('left', 'center'))}"
        return self._block(name + pick((self._words(14), self._prose(2))), style)

    def _figure(self) -> str:
        pick, between = self._random.choice, self._random.uniform
        labels = "".join(
            f"<span style='position:absolute;left:{between(0, 75)}%;top:{top}%;"
            f"font-weight:{pick((400, 400, 700))}'>"
            f"{pick((self._name(), self._random.randint(0, 500)))}</span>"
            for top in self._random.sample(range(0, 90, 13), pick((0, 0, 2, 6)))
        )
        style = f"position:relative;height:{between(9, 18)}em;font-size:{between(0.7, 1)}em;background:#8884"
        parts = [self._block(labels, style), self._caption("Figure", "Fig.", "Chart")][:: pick((1, 1, -1))]
        source = self._block(
            f"{pick(('Source', 'Note'))}: {self._words(20)}", "font-size:.8em"
        ) * self._chance(0.3)
        place = pick(("margin:1em 0",) * 3 + ("float:right;width:40%;margin:0 0 1em 1.5em",))
        return f'<div style="break-inside:avoid;{place}">{"".join(parts)}{source}</div>'

    def _table(self) -> str:
        columns, rows = self._random.randint(1, 3), range(self._random.randint(1, 4))
        head = "<tr>" + "".join(f"<th>{self._name()}" for _ in range(columns + 1))
        body = "".join(
            f"<tr><td>{self._words(4)}" + f"<td>{self._random.randint(0, 999)}" * columns for _ in rows
        )
        return self._caption("Table") + self._block(
            head + body, "width:100%;font:inherit;margin-bottom:1em", "table"
        )

    def _margins(self) -> str:
        """The footnotes, the running head and the running foot."""
        pick, number = self._random.choice, self._random.randint(1, 300)
        style = f"font-size:.8em;line-height:1.2;margin-top:{pick((0, 0.4))}em;text-indent:{pick((0, 1))}em"
        mark = pick(("<sup style='line-height:0'>{}</sup> ", "{} ", "{}. "))
        notes = (
            mark.format(number // 4 + n) + pick((self._prose(2), self._words(9) + "."))
            for n in range(pick((1, 2, 4)))
        )
        found = "<br>" + "".join(self._block(note, style) for note in notes) if self._chance(0.2) else ""
        for edge in ("top", "bottom"):
            title = pick((str.upper, str))(pick(self._texts.titles))
            text = pick((number, title, f"{number}&emsp;{title}", f"{title} | {number}"))
            place = (
                f"position:absolute;{edge}:{self._margin / 3}pt;{pick(('left', 'right'))}:{self._margin}pt"
            )
            look = f"font-size:{pick((0.75, 0.85, 1))}em;" + pick(
                ("", "", "font-style:italic", "font-weight:bold")
            )
            found += self._block(str(text), f"{place};{look}") * self._chance(0.55)
        return found
