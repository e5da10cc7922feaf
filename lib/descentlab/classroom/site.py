"""The whole course as web pages that need no Python, no script and no network."""

import re
from pathlib import Path
from typing import Any

import nbformat
from jinja2 import DictLoader
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbconvert.preprocessors import TagRemovePreprocessor

from .lessons import lessons

MARK = '<meta name="generator" content="Descent Lab">'
TEMPLATE = """{% extends "lab/index.html.j2" %}
{% block html_head_js %}{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block extra_css %}<style>
main { max-width: 960px; margin: auto; }
math[display="block"] { margin: 0.8em 0; font-size: 1.15em; }
.jp-RenderedHTMLCommon { font-size: 16px; }
.jp-RenderedImage img { max-width: 100%; height: auto; }
</style>{% endblock %}"""


class WithMathML(IPythonRenderer):
    """Browsers draw MathML by themselves."""

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return convert(body, display="block")


def markdown(source: str, **_: Any) -> str:
    source = re.sub(r"\]\((\d\d-[\w-]+)\.ipynb\)", r"](\1.html)", source)
    return MarkdownWithMath(renderer=WithMathML(escape=False)).render(source)


def build(folder: Path) -> Path:
    """Write a page for each lesson, from its stored outputs, and return the first."""
    pages = {folder / f"{lesson.stem}.html": lesson for lesson in lessons()}
    pages[folder / "index.html"] = lessons()[0]
    for page in pages:
        if page.exists() and MARK.encode() not in page.read_bytes():
            raise ValueError(f"{page} is not one of the course's pages. Choose another folder.")
    exporter = HTMLExporter(
        extra_loaders=[DictLoader({"course.html.j2": TEMPLATE})],
        template_file="course.html.j2",
        preprocessors=[TagRemovePreprocessor(enabled=True, remove_cell_tags={"notebook-only"})],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    exporter.environment.filters["markdown2html"] = markdown
    folder.mkdir(parents=True, exist_ok=True)
    for page, lesson in pages.items():
        notebook = nbformat.read(lesson, as_version=4)
        notebook.metadata.title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
        html, _ = exporter.from_notebook_node(notebook)
        page.write_text(html.replace("<head>", f"<head>{MARK}", 1), encoding="utf-8")
    return folder / "index.html"
