"""Respells Russian as it was printed before 1918, closely enough to teach the letters and their places."""

import re

#: Beginnings of words and roots that had a letter which the reform removed.
_ROOTS = """
    бѣг бѣд бѣл вѣд вѣк вѣр вѣс вѣт вѣч вѣщ гнѣв грѣх дѣв дѣл дѣт дѣй дѣя звѣзд звѣр крѣп лѣв лѣс лѣт мѣн
    мѣр мѣст мѣся мѣш нѣко нѣск нѣм пѣс рѣд рѣз рѣк рѣч рѣш свѣт свѣж слѣд смѣ снѣг стѣн сѣв сѣр тѣл
    тѣх тѣм хлѣб цвѣт цѣл цѣн ѣзд ѣха всѣ здѣс ѳедор ѳом ариѳм орѳогр каѳедр миѳ эѳир аѳин сѵнод сѵмвол
""".split()  # noqa: SIM905
_OLD_ROOTS = {root.translate(str.maketrans("ѣѳѵ", "ефи")): root for root in _ROOTS}
_ROOT = re.compile("|".join(_OLD_ROOTS), re.IGNORECASE)
_ENDINGS = [
    (r"и(?=[аеиоуыэюяйѣ])", "і"),
    (r"(?<=\w\w[нвт])ого\b", "аго"),
    (r"(?<=\w\w)ые\b", "ыя"),
    (r"(?<=[бвдклмнр])е\b(?<!\bне)", "ѣ"),
    (r"е(?=ть\b|е\b)", "ѣ"),
    (r"\bнет\b", "нѣт"),
    (r"(?<=[бвгджзклмнпрстфхцчшщѳ])\b", "ъ"),
]


def before_the_reform(line: str) -> str:
    line = _ROOT.sub(_old_root, line.replace("ё", "е"))
    for pattern, old in _ENDINGS:
        line = re.sub(pattern, old, line)
    return line


def _old_root(match: re.Match[str]) -> str:
    root = _OLD_ROOTS[match[0].lower()]
    return root if match[0].islower() else root.capitalize()
