/* expand_bytes.c - conversions to and from pairs of 8-bit floats, which sm_89 adds. */
#include "ptx/compound.h"

typedef struct {
    int fraction_bits, bias;
    const char *greatest;
} ByteFormat;

/* From $fwide to $rbyte, to nearest. A subnormal is a count of the smallest steps. */
static void narrow(Compound *c, ByteFormat format, bool rectifies) {
    int dropped = 23 - format.fraction_bits;
    if (rectifies) compound_emit(c, "max.NaN.f32 $fwide, $fwide, 0.0;");
    compound_emit(c, "abs.f32 $f, $fwide; min.f32 $f, $f, %s; mov.b32 $rbits, $f; bfe.u32 $rodd, $rbits, %d, 1;",
                  format.greatest, dropped);
    compound_emit(c, "add.u32 $r, $rbits, $rodd; add.u32 $r, $r, %d; shr.u32 $r, $r, %d; sub.u32 $r, $r, %d;",
                  (1 << (dropped - 1)) - 1, dropped, (127 - format.bias) << format.fraction_bits);
    compound_emit(c, "mul.rn.f32 $f, $f, %d.0; cvt.rni.u32.f32 $rsteps, $f; setp.lt.u32 $p, $rbits, %d;",
                  1 << (format.bias - 1 + format.fraction_bits), (128 - format.bias) << 23);
    compound_emit(c, "selp.b32 $r, $rsteps, $r, $p; mov.b32 $rsign, $fwide; shr.u32 $rsign, $rsign, 31;"
                     "bfi.b32 $r, $rsign, $r, 7, 1; testp.number.f32 $p, $fwide; selp.b32 $rbyte, $r, 0x7f, $p;");
}

/* From $rbyte to $fwide. Either format is a half but for its bias, and an e4m3's one NaN. */
static void widen(Compound *c, ByteFormat format, bool rectifies) {
    compound_emit(c,
                  "and.b32 $rsize, $rbyte, 0x7f; shl.b32 $r, $rsize, %d; shr.u32 $rsign, $rbyte, 7;"
                  "bfi.b32 $r, $rsign, $r, 15, 1; setp.eq.u32 $p, $rsize, 0x7f; selp.b32 $r, 0x7fff, $r, $p;"
                  "cvt.u16.u32 $h, $r; cvt.f32.f16 $fwide, $h; mul.rn.f32 $fwide, $fwide, %d.0;",
                  10 - format.fraction_bits, 1 << (15 - format.bias));
    if (rectifies) compound_emit(c, "max.NaN.f32 $fwide, $fwide, 0.0;");
}

bool expand_byte_conversion(Compound *c) {
    const char *name = compound_choose(c, "e4m3x2 e5m2x2");
    if (!*name) return false;
    ByteFormat format = name[1] == '4' ? (ByteFormat){3, 7, "448.0"} : (ByteFormat){2, 15, "57344.0"};
    bool narrows = compound_take(c, "satfinite"), rectifies = compound_take(c, "relu");
    bool has_floats = narrows && compound_take(c, "f32");
    compound_require(c, compound_take(c, "rn") && (has_floats || compound_take(c, "f16x2")));
    if (narrows && !has_floats) compound_emit(c, "mov.b32 {$h0, $h1}, #1;");
    for (int i = 0; i < 2; i++) { /* the first source goes on top */
        if (has_floats)
            compound_emit(c, "mov.f32 $fwide, %s;", compound_text(c, i ? "#1" : "#2"));
        else if (narrows)
            compound_emit(c, "cvt.f32.f16 $fwide, $h%d;", i);
        else
            compound_emit(c, "cvt.u32.u16 $r, #1; bfe.u32 $rbyte, $r, %d, 8;", 8 * i);
        (narrows ? narrow : widen)(c, format, rectifies);
        if (narrows)
            compound_emit(c, "mov.b32 $rresult%d, $rbyte;", i);
        else
            compound_emit(c, "cvt.rn.f16.f32 $hresult%d, $fwide;", i);
    }
    if (narrows)
        compound_emit(c, "bfi.b32 $r, $rresult1, $rresult0, 8, 8; cvt.u16.u32 #0, $r;");
    else
        compound_emit(c, "mov.b32 #0, {$hresult0, $hresult1};");
    return true;
}
