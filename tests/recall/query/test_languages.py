"""Queries in languages other than English and Chinese, with no setting."""

import unicodedata

import pytest

from tests.history import Chat, paths


@pytest.mark.parametrize("in_history", [False, True])
@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("миграция", "Вчера откатили миграцию."),
        ("ошибка", "Список ошибок пуст."),
        ("migraciones", "La migración falló."),
        ("dosya", "Çıktı dosyaları silindi."),
        ("ÇIKTI", "Çıktı dosyası silindi."),
        ("ΟΔΟΣ", "Η οδός έκλεισε."),
        ("GRÖSSE", "Die Größe der Datei zählt."),
        ("Straße", "Die Strasse ist für uns."),
        ("Replikation", "Die Datenbankreplikation hängt."),
        ("Datenbank", "Die Datenbankreplikation hängt."),
        ("Konfigurationsdatei", "Die Datei für die Konfiguration fehlt."),
        ("كتب", "كَتَبَ المطور التقرير"),
        ("التقرير", "كتب تقريرا وتقرير"),
        ("תקון", "זהו תִּקּוּן חשוב"),
        ("ज़रूरत", "इसकी जरूरत है"),
        ("परीक्षण", "परीक्षणों को चलाएं"),
        ("தேர்ந்தெடுக்கப்பட்டவர்களுக்கெல்லாம்", "இது தேர்ந்தெடுக்கப்பட்டவர்களுக்கெல்லாம் தான்"),
        ("dường dẫn", "Sửa đường dẫn rồi."),
        ("ฐานข้อมูล", "เราย้ายฐานข้อมูลเมื่อวาน"),
        ("ຖານຂໍ້ມູນ", "ພວກເຮົາຍ້າຍຖານຂໍ້ມູນແລ້ວ"),
        ("ទិន្នន័យ", "យើងបានផ្លាស់ទីទិន្នន័យហើយ"),
        ("ဒေတာဘေ့စ်", "ဒေတာဘေ့စ်ကိုရွှေ့ပြီးပြီ"),
        ("서버는 왜 재시작했나요", "서버를 매일 재시작합니다"),
        ("サーバーの設定", "サーバを設定します"),
        ("がぞう", unicodedata.normalize("NFD", "がぞう")),
        ("configuración válida", unicodedata.normalize("NFD", "La configuración válida.")),
        ("٨٠٨٠", "port 8080"),
    ],
)
def test_another_form_of_a_word_is_found(machine, find, query, text, in_history):
    Chat(machine).user(text) if in_history else machine.write("docs/a.md", text)
    machine.write("docs/b.md", "Nothing related.")
    assert paths(find(query)) == [Chat(machine).id if in_history else "docs/a.md"]


@pytest.mark.parametrize(
    ("question", "present", "absent"),
    [
        ("{}はどうすればいいですか", "バックアップ", "シャーディング"),
        ("{}について教えてください", "通知", "返金"),
        ("{} 어떻게 해야 하나요", "백업은", "샤딩은"),
        ("¿Cómo puedo hacer una {}?", "copia", "partición"),
        ("Wie kann ich das {} machen?", "Backup", "Sharding"),
        ("Как мне сделать {}?", "бэкап", "шардинг"),
        ("Bu {} nasıl ve ne zaman?", "yedekleme", "bölümleme"),
        ("ما هو {}", "النسخ", "التقسيم"),
    ],
)
def test_grammar_alone_is_not_strong(machine, find, question, present, absent):
    machine.write("docs/faq.md", f"# FAQ\n\n## {question.format(present)}\n\nOK.\n")
    assert [hit["strength"] for hit in find(question.format(present))] == ["strong"]
    assert "strong" not in [hit["strength"] for hit in find(question.format(absent))]


def test_an_english_word_is_not_widened_to_others_that_start_alike(machine, find):
    machine.write("docs/a.md", "The portal shows a report and an important portfolio.")
    assert not find("port")


def test_a_vowel_sign_does_not_end_a_word(machine, find):
    machine.write("docs/a.md", "किताब")
    assert not find("कि ताब")


@pytest.mark.parametrize(
    ("query", "text"), [("port", "This part."), ("cost", "A const."), ("stale", "It is stable."), ("crane", "A crate.")]
)
def test_a_short_real_word_is_not_corrected(machine, find, query, text):
    machine.write("docs/a.md", text)
    assert not find(query)


def test_a_long_ending_is_found_through_the_languages_stemmer(machine, find):
    machine.write("docs/a.md", "# Not\n\nYedekler defterlerimizden gönderilir.\n")
    assert len(find("neden defterde")) == 1


def test_two_particles_are_no_word(machine, find):
    machine.write("docs/a.md", "# 说明\n\n失败了的海象订单不会重发。\n")
    assert find("失败了的海象")[0]["matchedTerms"] == ["失败", "海象"]


def test_a_japanese_word_keeps_a_character_that_is_a_particle_in_chinese(machine, find):
    machine.write("docs/a.md", "処理が終了しない。")
    assert "終了" in find("終了処理")[0]["matchedTerms"]
