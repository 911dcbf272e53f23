"""Sources as people save them give the same result as a clean file."""

import codecs
import os
import shutil
import unittest

from harness import Case, line_of

NO_BREAK = "\N{NO-BREAK SPACE}"
CHINESE = "向量加法"

HEADER = """\
#pragma once
// {comment}
const char *{name} = "{text}";
"""
HEADERS = {
    "gbk": ("gbk", "注释 誠", "结果正确"),  # 誠 ends in the byte of a backslash, which would swallow the next line
    "marked": ("utf-8-sig", "注释", f"a{NO_BREAK}b"),
    "little": ("utf-16", "注释", "宽字符"),
    "wide": ("utf-32", "注释", "é"),
}
GBK = "-finput-charset=GBK"

KERNEL = f"""\
__global__ void fill(int *v) {{
\t/* {CHINESE} */ v[threadIdx.x] = 1;
}}
"""


class SavedSources(Case):
    def save(self, name, data):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return name

    def save_project(self):
        """A UTF-16 source, pasted from a web page, whose headers are in GBK or have a byte order mark."""
        for name, (encoding, comment, text) in HEADERS.items():
            header = HEADER.format(name=name, comment=comment, text=text)
            self.save(f"头 文件/{name}.h", header.replace("\n", "\r\n").encode(encoding))
        self.save("头 文件/all.h", "".join(f'#include "{name}.h"\r' for name in HEADERS).encode())
        self.save("头 文件/letter.h", b"const unsigned char letter = 233;\n\x1a")
        self.save("我的 程序/kernel.cuh", KERNEL.encode("gbk"))
        prints = "".join(f"puts({name}); " for name in HEADERS)
        main = f"""\
#include <stdio.h>
#include <all.h>
#include <letter.h>
#include "../头 文件/gbk.h"
#define KERNEL "kernel.cuh"
#include KERNEL
int{NO_BREAK}main() {{
{NO_BREAK * 4}int *v;\N{IDEOGRAPHIC SPACE}cuda\N{ZERO WIDTH SPACE}Malloc(&v, 4 * sizeof(int));
    fill<<<1, 5>>>(v);
    {prints}
    printf("%d\\n", letter);
}}"""
        return self.save("我的 程序/主程序.CU", codecs.BOM_UTF16_BE + main.encode("utf-16-be"))

    def test_every_encoding_gives_the_clean_files_output_and_finding(self):
        result = self.run_file(self.save_project(), GBK, "-I", "头 文件", "--check", "memory")
        self.assert_status(result, 66)
        self.assertEqual(result.stdout.split("\n"), [text for _, _, text in HEADERS.values()] + ["233", ""])
        (finding,) = result.report["findings"]
        column = KERNEL.splitlines()[1].index("v[") + 1
        self.assertEqual((finding["file"], finding["line"], finding["column"]), ("我的 程序/kernel.cuh", 2, column))
        self.assertIn(f"--> 我的 程序/kernel.cuh:2:{column}\n", result.stderr)
        # A tab is shown as four columns, and a Chinese character takes two.
        self.assertIn(f" 2 |     /* {CHINESE} */ v[threadIdx.x] = 1;\n   | {' ' * 19}{'^' * 14} ", result.stderr)

        self.save("头 文件/little.h", 'const char *little = "改了";'.encode("utf-16"))
        again = self.run_file("我的 程序/主程序.CU", GBK, "-I", "头 文件", "--check", "none")
        self.assertIn("改了", again.stdout)

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")
    def test_nvcc_gets_the_same_text(self):
        words = ["cc", "--device", "gpu", "-arch=sm_90", "-ptx", "-o", "out.ptx", "-I", "头 文件", self.save_project()]
        words += ["-Xcompiler", GBK]
        self.assert_status(self.heddle(*words, env={"PATH": os.environ["PATH"]}), 0)
        self.assertRegex((self.folder / "out.ptx").read_text(errors="replace"), r'\.file\s+\d+ ".*/kernel\.cuh"')

    def test_a_compile_error_has_its_line_and_column(self):
        line = f'    const char *s = "{CHINESE}"; return missing;'
        source = f"// 注释\r\nint main() {{\r\n{line}\r\n}}"
        for encoding in ("utf-8-sig", "gbk", "utf-16"):
            with self.subTest(encoding):
                result = self.run_file(self.save("a.c", source.encode(encoding)), GBK)
                self.assert_status(result, 65)
                self.assertIn(f"a.c:3:{line.index('missing') + 1}: error: use of undeclared identifier", result.stderr)
                self.assertIn(line, result.stderr)

    def test_strings_keep_their_bytes_unless_an_encoding_is_named(self):
        for encoding, text in [("gbk", "中文"), ("cp932", "日本"), ("cp1252", "Größe"), ("cp1251", "мир")]:
            source = (
                f'#include <stdio.h>\r\n// {text}\r\nint main() {{ for (auto c : "{text}") printf("%02x", c & 255); }}'
            )
            name = self.save("a.cpp", source.encode(encoding))
            with self.subTest(encoding):
                self.assert_prints(self.run_file(name), text.encode(encoding).hex() + "00")
                self.assert_prints(self.run_file(name, f"-finput-charset={encoding}"), text.encode().hex() + "00")

    def test_a_fault_of_the_encoding_is_named(self):
        for data, flags, status, words in [
            ("int main() {}\n".encode("utf-16-le"), [], 65, "-finput-charset=UTF-16LE"),
            ("int main() { return 0\N{FULLWIDTH SEMICOLON} }".encode("gbk"), [], 65, "line 1 of a.c is not UTF-8"),
            ("int main() {\n// 誠\nreturn 1;\n}".encode("gbk"), [], 0, "line 2 of a.c is not UTF-8, and ends in"),
            (b"int main() {\n// \xff\xff\n}", [GBK], 65, "a.c:2: error: this line is not valid GBK"),
            (b"int main() {}", ["-finput-charset=GKB"], 125, "no such encoding"),
        ]:
            with self.subTest(words):
                result = self.run_file(self.save("a.c", data), *flags)
                self.assert_status(result, status)
                self.assertIn(words, result.stderr)

    def test_punctuation_that_only_looks_like_ascii_is_named(self):
        for character, statement, name in [
            ("\N{FULLWIDTH SEMICOLON}", "int a = 1@", "a full-width semicolon; code needs the ASCII `;`"),
            ("\N{FULLWIDTH EQUALS SIGN}", "int a @ 1;", "a full-width character; code needs the ASCII `=`"),
            ("“", "char *s = @hi”;", 'a curly quotation mark; code needs the ASCII `"` (1 more'),
        ]:
            with self.subTest(character):
                line = f"/* 逗号\N{FULLWIDTH COMMA} */ {statement}".replace("@", character)
                result = self.run_file(self.save("a.c", f"int main() {{\n{line}\n}}\n".encode("gbk")), GBK)
                self.assert_status(result, 65)
                place = f"at line 2, column {line.index(character) + 1}"
                self.assertIn(f"help: `{character}` (U+{ord(character):04X}) {place} is {name}", result.stderr)

    def test_a_c_or_cpp_file_with_a_kernel_is_built_with_a_note(self):
        program = '#include <stdio.h>\n__global__ void k() { printf("hi\\n"); }\nint main() { k<<<1, 1>>>(); '
        for name, source, language in [
            ("a.c", program + "cudaDeviceSynchronize(); }", "CUDA"),
            ("b.CPP", "#include <hip/hip_runtime.h>\n" + program + "return hipDeviceSynchronize(); }", "HIP"),
        ]:
            with self.subTest(name):
                result = self.run_file(self.save(name, source.encode("utf-16")))
                self.assert_prints(result, "hi\n")
                self.assertIn(f"note: {name} holds a kernel or a launch, so it is built as {language}\n", result.stderr)
        plain = self.run_source("/* k<<<1, 1>>>() */ int main(void) { int new = 0; return new; }", name="c.c")
        self.assert_status(plain, 0)
        self.assertNotIn("note", plain.stderr)

    def test_only_standard_input_is_named_without_its_folder(self):
        source = KERNEL + "int main() { int *v; cudaMalloc(&v, 4); fill<<<1, 2>>>(v); cudaFree(v); }"
        name = self.save("my/sources/fill/input.cu", source.encode())
        self.assertIn(f"--> {name}:2:", self.run_file(name).stderr)
        self.assertIn("--> input.cu:2:", self.heddle("run", "--device", "cpu", "-", stdin=source).stderr)

    def test_control_characters_never_reach_the_terminal(self):
        controls = "\x1b]0,title\x07\x1b[2J\x9b\N{RIGHT-TO-LEFT OVERRIDE}"
        source = f"""
            #warning {controls}
            template <class T> __global__ void k(T *v) {{ v[1] = 1; /* {controls} */ }}
            int main() {{ int *v; cudaMalloc(&v, 4); k<<<1, 1>>>(v); cudaFree(v); }}
            """
        found = self.run_source(source, name=f"{controls}.cu")
        self.assertEqual(found.findings, [("out-of-bounds", line_of(source, "v[1]"))])
        self.assertIn("kernel `k<int>` writes", found.stderr)
        refused = self.run_source(f"#error {controls}", name=f"{controls}.c")
        self.assert_status(refused, 65)
        for result in (found, refused, self.run_file(f"missing{controls}.cu"), self.heddle(controls)):
            self.assertIn("title", result.stderr)
            self.assertNotRegex(result.stderr, "[\x07\x1b\x9b\N{RIGHT-TO-LEFT OVERRIDE}]")
