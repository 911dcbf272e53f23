"""Flags in a file, as `@FILE` or `--options-file FILE`."""

from harness import Case


class OptionsFiles(Case):
    def test_however_the_file_was_saved(self):
        self.write("a.c", "int x = VALUE;\n")
        for encoding in ("utf-8-sig", "utf-16", "latin-1"):
            with self.subTest(encoding):
                (self.folder / "flags.rsp").write_bytes("-E\r\n-DVALUE=7 -DNAME='café'\r\n".encode(encoding))
                result = self.heddle("cc", "--device", "cpu", "@flags.rsp", "a.c")
                self.assert_status(result, 0)
                self.assertIn("int x = 7;", result.stdout)
