/* unset.c - gives each variable that the user declared without a value a marked piece of garbage, since LLVM would make
 * of it whatever suits the code. The declaration becomes a copy from a call's result. Promotion then drops that copy
 * wherever the variable is certainly set, and cuts it into loads elsewhere. What is left becomes `//@ unset` notes. */
#include "front/locals.h"
#include "front/steps.h"

#include <llvm-c/Target.h>

/* As an int, a half, a float or a double it is large and finite, and as a bool it is true. */
#define GARBAGE 0xcdcdcdcdcdcdcdcdULL
enum { MAX_VARIABLE_BYTES = 16384, MAX_UNROLLED_UNITS = 32, MAX_PADDED_UNITS = 256, WIDEST_UNIT = 8 };

static const char source_function[] = "heddle.unset";

typedef struct {
    char *note, *marker; /* the latter is for a struct that stays in memory */
    uint64_t size;
    uint8_t *field_bits; /* by byte: those that are no padding */
} Unset;
static VEC(Unset) variables; /* by the call's argument */

typedef struct {
    LLVMModuleRef module;
    const Unset *variable;
    LLVMValueRef declaration; /* the call */
} Source;

/* The last tile of a scan is often only partly filled. CUB adds the garbage in and takes it off again, which is right
 * but cannot be followed. */
static bool goes_to_scan(LLVMValueRef value) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const char *library = strstr(callee_name(user), "3cub");
        if (library ? strstr(library, "Scan") != NULL
                    : (LLVMIsALoadInst(user) || LLVMIsAGetElementPtrInst(user)) && goes_to_scan(user))
            return true;
    }
    return false;
}

static void declare(LLVMModuleRef module, LLVMValueRef declaration, DebugNode variable, LLVMValueRef storage) {
    LLVMTypeRef type = LLVMGetAllocatedType(storage), number = int_type(32);
    uint64_t size = LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
    if (!size || size > MAX_VARIABLE_BYTES || size != type_size(variable_type(variable)) || goes_to_scan(storage))
        return;
    Unset unset = {.size = size, .field_bits = xcalloc(size, 1)};
    type_mark_field_bits(variable_type(variable), 0, unset.field_bits, size);
    Text note = {0};
    note_local(&note, "unset", size, variable);
    text_printf(&note, type_kind(type_element(variable_type(variable))) == KIND_RECORD ? " record" : " plain");
    unset.note = text_take(&note);
    unset.marker = local_marker(module, storage, variable);

    LLVMTypeRef signature = LLVMFunctionType(pointer_type(), &number, 1, false);
    LLVMValueRef function = LLVMGetNamedFunction(module, source_function), index = constant(32, variables.count);
    if (!function) function = LLVMAddFunction(module, source_function, signature);
    VEC_ADD(variables, unset);
    LLVMBuilderRef builder = builder_before(declaration);
    LLVMValueRef source = LLVMBuildCall2(builder, signature, function, &index, 1, "");
    unsigned align = LLVMGetAlignment(storage);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        LLVMBuildMemCpy(builder, storage, align, source, align, constant(64, size));
    else
        LLVMBuildStore(builder, LLVMBuildLoad2(builder, type, source, ""), storage);
}

void unset_declare(LLVMModuleRef module) {
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        DebugNode subprogram = LLVMIsDeclaration(function) ? NULL : LLVMGetSubprogram(function);
        if (!subprogram || !file_is_users(LLVMDIScopeGetFile(subprogram))) continue;
        Values used = {0}; /* a parameter is stored before it is declared */
        for (LLVMValueRef at = NULL; (at = next_instruction(function, at));) {
            LLVMValueRef storage = NULL;
            DebugNode variable = declared_variable(at, &storage);
            if (variable && has_fixed_size(storage) && !values_hold(&used, storage)) {
                declare(module, at, variable, storage);
                VEC_ADD(used, storage);
            }
            /* Under -G the address goes to the debugger, as a number. */
            for (int i = 0; i < LLVMGetNumOperands(at) && !LLVMIsAPtrToIntInst(at); i++) {
                LLVMValueRef operand = LLVMGetOperand(at, (unsigned)i);
                if (LLVMIsAAllocaInst(operand) && !values_hold(&used, operand)) VEC_ADD(used, operand);
            }
        }
        VEC_FREE(used);
    }
}

static uint64_t field_bits_at(const Unset *variable, uint64_t offset, unsigned bytes) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < bytes && offset + i < variable->size; i++)
        bits |= (uint64_t)variable->field_bits[offset + i] << 8 * i;
    return bits;
}

/* Of up to 64 bits. Padding is garbage too, but counts as set. */
static LLVMValueRef unset_word(const Source *s, uint64_t offset, unsigned bits) {
    LLVMBuilderRef builder = builder_before(s->declaration);
    unsigned width = bits <= 16 ? 16 : bits <= 32 ? 32 : 64;
    uint64_t all = UINT64_MAX >> (64 - bits), fields = field_bits_at(s->variable, offset, (bits + 7) / 8) & all;
    if (!fields) return constant(bits, GARBAGE & all);
    char *text = format_string("mov.b%u $0, $1; //@ %s", width, s->variable->note);
    LLVMValueRef word = build_assembly(builder, int_type(width), text,
                                       width == 16   ? "=h,n"
                                       : width == 32 ? "=r,n"
                                                     : "=l,n",
                                       constant(width, GARBAGE >> (64 - width)));
    free(text);
    word = LLVMBuildTruncOrBitCast(builder, word, int_type(bits), "");
    if (fields == all) return word;
    return LLVMBuildOr(builder, LLVMBuildAnd(builder, word, constant(bits, fields), ""),
                       constant(bits, GARBAGE & all & ~fields), "");
}

static LLVMValueRef unset_value(const Source *s, uint64_t offset, LLVMTypeRef type) {
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(s->module);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    unsigned bits = (unsigned)LLVMSizeOfTypeInBits(layout, type);
    bool is_padding = true;
    for (unsigned i = 0; i < (bits + 7) / 8; i++) is_padding &= !field_bits_at(s->variable, offset + i, 1);
    if (is_padding || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind) return LLVMGetUndef(type);
    if (kind == LLVMVectorTypeKind) {
        LLVMValueRef vector = LLVMGetUndef(type);
        LLVMTypeRef element = LLVMGetElementType(type);
        for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
            LLVMValueRef one = unset_value(s, offset + i * LLVMABISizeOfType(layout, element), element);
            vector = LLVMBuildInsertElement(builder_before(s->declaration), vector, one, constant(32, i), "");
        }
        return vector;
    }
    LLVMBuilderRef builder = builder_before(s->declaration);
    LLVMValueRef whole = unset_word(s, offset, MIN(bits, 64));
    whole = LLVMBuildZExtOrBitCast(builder, whole, int_type(bits), "");
    for (unsigned low = 64; low < bits; low += 64) {
        LLVMValueRef word = unset_word(s, offset + low / 8, MIN(bits - low, 64));
        word = LLVMBuildShl(builder, LLVMBuildZExt(builder, word, int_type(bits), ""), constant(bits, low), "");
        whole = LLVMBuildOr(builder, whole, word, "");
    }
    return kind == LLVMPointerTypeKind ? LLVMBuildIntToPtr(builder, whole, type, "")
                                       : LLVMBuildBitCast(builder, whole, type, "");
}

/* Promotion may also leave a piece of a struct in memory, which is then only ever copied. */
static void fill(const Source *s, LLVMValueRef copy) {
    LLVMValueRef array = LLVMGetOperand(copy, 0);
    uint64_t size = s->variable->size;
    if (LLVMConstIntGetZExtValue(LLVMGetOperand(copy, 2)) != size ||
        !(LLVMIsACallInst(array) || LLVMIsAAllocaInst(array)) || is_written_before_read(s->module, array, size, copy))
        return;
    if (LLVMIsAAllocaInst(array)) local_mark(array, s->variable->marker);
    array = LLVMGetOperand(copy, 0);
    unsigned unit = MIN(argument_alignment(copy, 0), WIDEST_UNIT);
    while (size % unit) unit /= 2;
    bool is_dense = true;
    for (uint64_t i = 0; i < size; i++) is_dense &= s->variable->field_bits[i] == UINT8_MAX;
    LLVMValueRef dense = is_dense ? unset_word(s, 0, 8 * unit) : NULL;
    if (is_dense && size / unit > MAX_UNROLLED_UNITS) {
        copy_loops_fill(s->module, copy, array, dense, size / unit);
        return;
    }
    for (uint64_t offset = 0; offset < size && size / unit <= MAX_PADDED_UNITS; offset += unit) {
        LLVMValueRef value = dense ? dense : unset_word(s, offset, 8 * unit), distance = constant(64, offset);
        LLVMBuilderRef builder = builder_before(copy);
        LLVMBuildStore(builder, value, LLVMBuildGEP2(builder, int_type(8), array, &distance, 1, ""));
    }
}

/* Promotion leaves conversions behind whose results it has no use for. */
static bool is_needed(LLVMValueRef value) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!(LLVMIsACastInst(user) || LLVMIsAExtractElementInst(user)) || is_needed(user)) return true;
    }
    return false;
}

/* Erases the instruction, which is the declaration or something that promotion made of its result. */
static void replace(const Source *s, LLVMValueRef instruction, uint64_t offset) {
    if (LLVMIsALoadInst(instruction) && is_needed(instruction))
        LLVMReplaceAllUsesWith(instruction, unset_value(s, offset, LLVMTypeOf(instruction)));
    if (LLVMIsAMemCpyInst(instruction)) fill(s, instruction);
    if (LLVMIsAGetElementPtrInst(instruction)) offset += LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1));
    while (LLVMGetFirstUse(instruction)) replace(s, LLVMGetUser(LLVMGetFirstUse(instruction)), offset);
    LLVMInstructionEraseFromParent(instruction);
}

void unset_mark(LLVMModuleRef module) {
    LLVMValueRef function = LLVMGetNamedFunction(module, source_function);
    while (function && LLVMGetFirstUse(function)) {
        LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(function));
        replace(&(Source){module, &variables.items[LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0))], call}, call, 0);
    }
    FOR_EACH (variable, variables) {
        free(variable->note);
        free(variable->marker);
        free(variable->field_bits);
    }
    VEC_FREE(variables);
}
