"""The built-in reader of scripts, behind each model, on pages drawn in Noto."""

import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import ocrcli
from ocrcli.evaluation.metrics import edit_distance
from ocrcli.geometry.band import Band
from support import executor_of, in_noto, noto, ocr, shared, texts, written

PAGES = {
    "Cyrl": ["Библиотека открыта до восьми вечера", "Книги можно вернуть в любой день"],
    "Grek": ["Η βιβλιοθήκη κλείνει στις οκτώ", "Τα βιβλία επιστρέφονται κάθε μέρα"],
    "Latn": ["Thư viện mở cửa đến tám giờ tối", "Bạn có thể trả sách vào mọi ngày"],
    "Hang": ["도서관은 저녁 여덟 시에 닫습니다", "책은 언제든지 반납할 수 있습니다"],
    "Arab": ["المكتبة مفتوحة حتى الثامنة مساء", "يمكن إعادة الكتب في كل يوم"],
    "Hebr": ["הספרייה פתוחה עד שמונה בערב", "אפשר להחזיר ספרים בכל יום"],
    "Deva": ["पुस्तकालय रात आठ बजे तक खुला है", "किताबें किसी भी दिन वापस करें"],
    "Thai": ["ห้องสมุดเปิดถึงสองทุ่มทุกวัน", "คืนหนังสือได้ที่ชั้นหนึ่ง"],
    "Beng": ["পাঠাগার রাত আটটা পর্যন্ত খোলা", "বই যে কোনো দিন ফেরত দিন"],
    "Taml": ["நூலகம் இரவு எட்டு மணி வரை திறந்திருக்கும்", "புத்தகங்களை இங்கே கொடுக்கவும்"],
    "Geor": ["ბიბლიოთეკა ღიაა საღამოს რვა საათამდე", "წიგნების დაბრუნება ყოველდღე შეიძლება"],
    "Ethi": ["ቤተ መጻሕፍቱ እስከ ማታ ድረስ ክፍት ነው", "መጻሕፍትን በማንኛውም ቀን መመለስ ይቻላል"],
    "Khmr": ["បណ្ណាល័យបើករហូតដល់ម៉ោងប្រាំបី", "អ្នកអាចសងសៀវភៅបានគ្រប់ថ្ងៃ"],
    "Armn": ["Գրադարանը բաց է մինչև ժամը ութը", "Գրքերը կարելի է վերադարձնել ամեն օր"],
    "Laoo": ["ຫ້ອງສະໝຸດເປີດຮອດແປດໂມງແລງ", "ສາມາດສົ່ງປຶ້ມຄືນໄດ້ທຸກມື້"],
    "Mymr": ["စာကြည့်တိုက်ကို ညရှစ်နာရီအထိ ဖွင့်သည်", "စာအုပ်များကို နေ့တိုင်း ပြန်အပ်နိုင်သည်"],
    "Gujr": ["પુસ્તકાલય રાત્રે આઠ વાગ્યા સુધી ખુલ્લું છે", "પુસ્તકો કોઈ પણ દિવસે પરત કરો"],
    "Guru": ["ਲਾਇਬ੍ਰੇਰੀ ਰਾਤ ਅੱਠ ਵਜੇ ਤੱਕ ਖੁੱਲ੍ਹੀ ਹੈ", "ਕਿਤਾਬਾਂ ਕਿਸੇ ਵੀ ਦਿਨ ਵਾਪਸ ਕਰੋ"],
    "Orya": ["ପାଠାଗାର ରାତି ଆଠଟା ପର୍ଯ୍ୟନ୍ତ ଖୋଲା", "ବହି ଯେକୌଣସି ଦିନ ଫେରସ୍ତ କରନ୍ତୁ"],
    "Knda": ["ಗ್ರಂಥಾಲಯ ರಾತ್ರಿ ಎಂಟು ಗಂಟೆಯವರೆಗೆ ತೆರೆದಿದೆ", "ಪುಸ್ತಕಗಳನ್ನು ಯಾವ ದಿನವಾದರೂ ಹಿಂದಿರುಗಿಸಿ"],
    "Telu": ["గ్రంథాలయం రాత్రి ఎనిమిది వరకు తెరిచి ఉంటుంది", "పుస్తకాలను ఏ రోజైనా తిరిగి ఇవ్వవచ్చు"],
    "Mlym": ["വായനശാല രാത്രി എട്ടു വരെ തുറന്നിരിക്കും", "പുസ്തകം ഏതു ദിവസവും തിരികെ നൽകാം"],
    "Sinh": ["පුස්තකාලය රාත්‍රී අට දක්වා විවෘතයි", "පොත් ඕනෑම දිනක ආපසු දෙන්න"],
}
TIBETAN = ["དཔེ་མཛོད་ཁང་དགོང་མོ་ཆུ་ཚོད་བརྒྱད་བར་སྒོ་ཕྱེ", "དཔེ་དེབ་ཉིན་ལྟར་ཕྱིར་སློག་ཆོག"]
ENGLISH = [
    "The library is open until eight",
    "Books can be returned on any day",
    "Please keep your card with you",
]


def accuracy(read, lines):
    return 1 - edit_distance(" ".join(read.split()), " ".join(lines)) / len(" ".join(lines))


@pytest.mark.fast
@pytest.mark.parametrize("script", PAGES)
def test_a_page_is_read_with_no_option(reader, script):
    (page,) = reader.spot(in_noto(PAGES[script])).pages
    assert accuracy(page.text, PAGES[script]) > (0.85 if script == "Laoo" else 0.93), page.text
    assert ({region.script for region in page.regions}, page.unread) == ({script}, ())


@pytest.mark.parametrize("script", ["Cyrl", "Arab", "Thai"])
@pytest.mark.parametrize("degrees", [90, 180])
def test_a_turned_page_is_read(reader, script, degrees):
    (page,) = reader.spot(in_noto(PAGES[script]).rotate(-degrees, expand=True)).pages
    assert accuracy(page.text, PAGES[script]) > 0.93, page.text
    assert page.rotation == pytest.approx(degrees, abs=2)


@pytest.mark.parametrize("word", ["ВЫХОД", "Είσοδος", "출구", "مدخل", "יציאה", "प्रवेश", "ทางออก"])
def test_one_word_is_enough(reader, word):
    assert texts(reader.spot(in_noto([word], 48)).pages[0]) == [word]


def test_a_page_may_mix_scripts(reader):
    lines = [ENGLISH[0], PAGES["Cyrl"][0], "图书馆晚上八点关门", PAGES["Hebr"][0], PAGES["Hang"][0]]
    (page,) = reader.spot(in_noto(lines)).pages
    assert [region.script for region in page.regions] == ["Latn", "Cyrl", "Hani", "Hebr", "Hang"]
    assert accuracy(page.text, lines) > 0.97


@pytest.mark.parametrize(("lines", "word"), [(PAGES["Cyrl"], "СОР"), (ENGLISH, "COP")])
def test_a_lone_lookalike_follows_its_page(reader, lines, word):
    assert texts(reader.spot(in_noto([*lines, word])).pages[0])[-1] == word


@pytest.mark.parametrize(
    "line", ["ارتفع السعر بنسبة 50% في سنوات 1990-2000", "قالت شركة Google LLC ذلك اليوم"]
)
def test_numbers_and_latin_keep_their_order_in_arabic(reader, line):
    assert reader.spot(in_noto([line])).text == line + "\n"


@pytest.mark.parametrize("model", ["dbnet:mini", "abcnetv2:mini", "scripts"])
def test_every_model_reads_russian(model, weights_dir):
    text = ocrcli.load(model, device="cpu", weights_dir=weights_dir).spot(in_noto(PAGES["Cyrl"], 40)).text
    assert accuracy(text, PAGES["Cyrl"]) > 0.85, text


@pytest.mark.parametrize("model", ["dbnet:small", "dbnet:mini", "abcnetv2:mini"])
def test_a_script_that_we_lack_fails_and_gives_no_nonsense(model, weights_dir, tmp_path):
    pages = {"Tibetan": TIBETAN} | (
        {"Han": ["图书馆晚上八点关门", "每天都可以还书和借书"]} if "mini" in model else {}
    )
    for name, lines in pages.items():
        in_noto(lines, 36).save(tmp_path / f"{name}.png")
    for _ in range(2):  # a rerun does not take it for done
        run = ocr("spot", tmp_path, "-o", tmp_path / "out", "-m", model, "--weights-dir", weights_dir, code=1)
        for name in pages:
            assert f"{name}.png: Most of its text was not read, since it is in {name}." in run.stderr
            (page,) = json.loads((tmp_path / f"out/{name}.png.json").read_text("utf-8"))["pages"]
            assert (page["regions"], bool(page["unread"])) == ([], True)


def test_some_unread_lines_get_a_notice_and_the_rest_is_written(reader, weights_dir, tmp_path):
    in_noto([*ENGLISH, TIBETAN[0]]).save(tmp_path / "a.png")
    run = ocr(tmp_path / "a.png", "--weights-dir", weights_dir)
    assert list(filter(None, run.stdout.splitlines())) == [*ENGLISH, "\ufffd"]
    assert "Some of its text was not read, since it is in Tibetan" in run.stderr
    with pytest.warns(ocrcli.UnreadWarning, match="Tibetan"):
        assert reader.spot(tmp_path / "a.png").pages[0].unread_scripts == ("Tibt",)


def test_one_unread_word_leaves_a_mark(reader):
    text = reader.spot(in_noto(["They call it དཔེ་མཛོད་ཁང in their own tongue"])).text
    assert re.fullmatch("They call it (\ufffd )+in their own tongue\n", text)


def test_a_word_of_another_script_is_read_within_an_english_line(reader):
    line = "They call it საქართველო in their own tongue"
    assert reader.spot(in_noto([line])).text == line + "\n"


def test_a_latin_page_never_loads_the_reader(weights_dir):
    fresh = ocrcli.load(weights_dir=weights_dir, device="cpu")
    fresh.spot(written(ENGLISH))
    finder = executor_of(fresh).prepare().scripts.finder
    assert finder._scout._loaded and not finder._reader._loaded


def test_a_reading_does_not_depend_on_the_lines_beside_it(reader):
    finder = executor_of(reader).prepare().scripts.finder
    image = np.asarray(in_noto(PAGES["Grek"]))
    first, second = (Band.around(np.array([[20.0, y], [image.shape[1] - 20, y]]), 28) for y in (50, 100))
    assert finder.read(image, [first, second])[1].text == finder.read(image, [second])[0].text != ""


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
@pytest.mark.parametrize("script", ["Arab", "Hebr", "Deva", "Thai"])
def test_pdftotext_finds_the_words(reader, script, tmp_path):
    document = reader.spot(in_noto(PAGES[script]))
    document.save(tmp_path / "a.pdf")
    found = subprocess.run(["pdftotext", tmp_path / "a.pdf", "-"], capture_output=True, text=True, check=True)
    assert [word for word in document.text.split() if word not in found.stdout] == []
    assert accuracy(document.text, PAGES[script]) > 0.9


def test_hocr_names_the_script(reader, tmp_path):
    reader.spot(in_noto(PAGES["Hebr"])).save(tmp_path / "a.hocr")
    (paragraph,) = ElementTree.parse(tmp_path / "a.hocr").findall(".//*[@class='ocr_par']")
    assert (paragraph.get("lang"), paragraph.get("dir")) == ("und-Hebr", "rtl")


def test_the_built_in_reader_stands_in_for_a_publishers(weights_dir, tmp_path):
    in_noto(PAGES["Cyrl"]).save(tmp_path / "a.png")
    run = ocr("spot", tmp_path / "a.png", "-l", "rus+eng", "--weights-dir", weights_dir)
    assert "Reading 'rus+eng' with the built-in recogniser" in run.stderr
    assert texts(json.loads(run.stdout)["pages"][0]) == PAGES["Cyrl"]


def test_a_recogniser_of_ones_own_is_trained_and_routed_to(tmp_path):
    lines = TIBETAN
    (tmp_path / "text.txt").write_text("\n".join(lines), "utf-8")
    small = "--steps", 150, "--rate", 0.002, "--set", "batch=2", "--set", "crop=512", "--threads", 1
    fonts = noto("SerifTibetan")
    run = ocr(
        "train",
        "-m",
        "scripts",
        "--fonts",
        fonts,
        "--words",
        tmp_path / "text.txt",
        "-o",
        tmp_path / "own",
        *small,
    )
    assert "Before: characters" in run.stderr
    in_noto([ENGLISH[0], *lines]).save(tmp_path / "a.png")
    run = ocr(tmp_path / "a.png", "-m", "dbnet:mini", "--recogniser", tmp_path / "own")
    assert "Converting the model" in run.stderr
    assert accuracy(run.stdout, [ENGLISH[0], *lines]) > 0.8, run.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["train", "-m", "scripts", "-o", "run"], 2, "no text to learn from"),
        (["train", "-m", "scripts", "-o", "run", "--words", "a.txt", "--fonts", "."], 1, "text in Tibetan"),
        (["a.png", "-m", "dbnet:mini", "--recogniser", "."], 3, "no recogniser at"),
    ],
)
def test_mistakes_name_their_cause(arguments, code, message, tmp_path):
    (tmp_path / "a.txt").write_text(TIBETAN[0], "utf-8")
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    assert message in ocr(*arguments, code=code, cwd=tmp_path).stderr


def test_real_pages_score_well_in_every_script(weights_dir, tmp_path):
    folder = shared("sets/scripts")
    ocr("spot", folder / "images", "-o", tmp_path, "-f", "text", "--weights-dir", weights_dir)
    run = subprocess.run(
        [sys.executable, shared("score_text.py"), folder, tmp_path], capture_output=True, check=True
    )
    scores = json.loads(run.stdout)
    assert scores.pop("arabic") > 0.8
    assert min(scores.values()) > 0.9


def test_a_page_gives_its_own_yeh_and_kaf_to_a_line_that_could_be_either(reader):
    persian = ["کتابخانه تا ساعت هشت باز است", "چند کتاب دیگر را پس بدهید", "مکتب جدید"]
    assert set(reader.spot(in_noto(persian)).text) & set("يكیک") == set("یک")
    assert set(reader.spot(in_noto([*PAGES["Arab"], "مكتب جديد"])).text) & set("يكیک") == set("يك")


def test_a_full_stop_at_the_very_edge_of_a_picture_is_read(reader):
    line = in_noto([PAGES["Grek"][0] + "."], 40).convert("L")
    left, top, right, bottom = line.point(lambda grey: 255 * (grey < 60)).getbbox()
    assert reader.spot(line.crop((left, top - 4, right, bottom + 4))).text.endswith("οκτώ.\n")
