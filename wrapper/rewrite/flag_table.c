/*
 * What each flag does. `strip foreign` removes a flag only if it is listed here as diagnostics,
 * tuning or a format of debug information, or as belonging to a language that the line does not
 * compile. A flag that is not listed stays.
 */
#include "rewrite/flags.h"
#include "rewrite/repair.h"

/*
 * Each name has a space on both sides, and lacks its first dash. It also stands for its "no-" and
 * "Werror=" forms, and for itself with "=VALUE". A last "*" matches any ending. The first group
 * that has a name decides.
 * A group is one string, because the loader would have to relocate a pointer to each name.
 */
static const struct {
    FlagFacts facts;
    const char *names;
} groups[] = {
    /* clang-format off */
    /* The value is a path, or differs for each file. */
    {{EFFECT_NOT_ASKED, FAMILY_UNKNOWN, 0},
     " Werror ffile-prefix-map fdebug-prefix-map fmacro-prefix-map fprofile-prefix-map"
     " fcoverage-prefix-map fdebug-compilation-dir ffile-compilation-dir frandom-seed"
     " fprofile-use fprofile-generate fprofile-dir fprofile-instr-* fprofile-sample-use"
     " fauto-profile fprofile-arcs ftest-coverage fmodule-* fmodules* fdeps-*"
     " fprebuilt-module-path fintrinsic-modules-path fplugin* fpch-* fpreprocessed"
     " fdirectives-only fworking-directory "},

    /* These write files that the build may go on to use. */
    {{EFFECT_UNKNOWN, FAMILY_UNKNOWN, 0},
     " gsplit-dwarf fdiagnostics-format fdiagnostics-add-output fdiagnostics-set-output "},
    {{EFFECT_HARDENING, FAMILY_GCC, 0},
     " fharden* fstrub fstack-protector-explicit fvtable-verify mindirect-branch"
     " mindirect-branch-register mfunction-return mmanual-endbr mcet-switch "},
    {{EFFECT_HARDENING, FAMILY_CLANG, 0},
     " mretpoline* mspeculative-load-hardening mlvi-* "},
    {{EFFECT_HARDENING, FAMILY_UNKNOWN, 0},
     " fstack-protector* fstack-clash-protection fstack-check fcf-protection"
     " ftrivial-auto-var-init fzero-call-used-regs fzero-init-padding-bits fstrict-flex-arrays"
     " ftrapv fjump-tables mbranch-protection mharden-sls mshstk mstack-protector-guard*"
     " -param=ssp-* -param=stack-clash-* "},
    {{EFFECT_SANITIZER, FAMILY_CLANG, 0},
     " fsanitize=memory* fsanitize=fuzzer* fsanitize=safe-stack fsanitize=integer"
     " fsanitize=dataflow fsanitize-memory-* fsanitize-minimal-runtime "},
    {{EFFECT_SANITIZER, FAMILY_UNKNOWN, 0},
     " fsanitize* -param=asan-* -param=hwasan-* -param=tsan-* "},
    {{EFFECT_FLOATING_POINT, FAMILY_GCC, 0},
     " fexcess-precision ffloat-store fsingle-precision-constant fsignaling-nans"
     " fcx-fortran-rules fcx-limited-range "},
    {{EFFECT_FLOATING_POINT, FAMILY_CLANG, 0},
     " ffp-model ffp-exception-behavior ffp-eval-method fdenormal-fp-math fapprox-func"
     " fhonor-nans fhonor-infinities "},
    {{EFFECT_FLOATING_POINT, FAMILY_UNKNOWN, 0},
     " ffast-math fmath-errno ffinite-math-only funsafe-math-optimizations fassociative-math"
     " freciprocal-math fsigned-zeros ftrapping-math frounding-math ffp-contract mfpmath mrecip"
     " Ofast fprotect-parens "},

    /* For Fortran alone. */
    {{EFFECT_DIAGNOSTICS, FAMILY_GCC, LANGUAGE_FORTRAN},
     " fallow-argument-mismatch fallow-invalid-boz Wline-truncation Wimplicit-interface"
     " Wimplicit-procedure Wampersand Wtabs Wsurprising Wintrinsics-std Wintrinsic-shadow"
     " Wcharacter-truncation Wunused-dummy-argument Wcompare-reals Wconversion-extra"
     " Warray-temporaries Waliasing Wunderflow Wrealloc-lhs* Wuse-without-only Wdo-subscript"
     " Wc-binding-type "},
    {{EFFECT_TUNING, FAMILY_GCC, LANGUAGE_FORTRAN},
     " ffrontend-optimize ffrontend-loop-interchange finline-matmul-limit fblas-matmul-limit "},
    {{EFFECT_ABI, FAMILY_UNKNOWN, LANGUAGE_FORTRAN},
     " fdefault-real-* fdefault-double-8 fdefault-integer-8 freal-4-real-* freal-8-real-*"
     " finteger-4-integer-8 funderscoring fsecond-underscore ff2c fconvert frecord-marker"
     " fcoarray fpack-derived falign-commons "},
    {{EFFECT_BEHAVIOUR, FAMILY_UNKNOWN, LANGUAGE_FORTRAN},
     " std=f* std=legacy std=gnu ffree-form ffixed-form ffree-line-length-*"
     " ffixed-line-length-* fimplicit-none fbackslash fbacktrace fcheck fbounds-check"
     " frange-check fcray-pointer fdollar-ok fautomatic frecursive finit-local-zero finit-real"
     " finit-integer finit-logical finit-character finit-derived ffpe-trap ffpe-summary"
     " fmax-stack-var-size fstack-arrays frealloc-lhs fsign-zero fexternal-blas"
     " fall-intrinsics fdec fdec-* fd-lines-as-* fmax-identifier-length "},

    /* For C++ alone, and for C alone. */
    {{EFFECT_DIAGNOSTICS, FAMILY_GCC, LANGUAGE_CXX},
     " Wclass-memaccess Wuseless-cast Wnoexcept Wstrict-null-sentinel Wsuggest-final-*"
     " Wcatch-value Wplacement-new Wconditionally-supported Wsubobject-linkage Wliteral-suffix"
     " Wterminate Wnon-template-friend Wdangling-reference Wtemplate-id-cdtor"
     " Winit-list-lifetime Wpmf-conversions Wvirtual-inheritance Wmultiple-inheritance"
     " Wcomma-subscript Wvolatile Wredundant-tags fconcepts-diagnostics-depth "},
    {{EFFECT_DIAGNOSTICS, FAMILY_UNKNOWN, LANGUAGE_CXX},
     " Woverloaded-virtual Wnon-virtual-dtor Wdelete-non-virtual-dtor Wreorder Weffc++"
     " Wold-style-cast Wsuggest-override Wsign-promo Wctor-dtor-privacy Winvalid-offsetof"
     " Wnoexcept-type Wregister Wdeprecated-copy* Wredundant-move Wpessimizing-move"
     " Wzero-as-null-pointer-constant Wctad-maybe-unsupported ftemplate-backtrace-limit "},
    {{EFFECT_ABI, FAMILY_UNKNOWN, LANGUAGE_CXX},
     " frtti fvisibility-inlines-hidden fabi-version fsized-deallocation faligned-new"
     " faligned-allocation fchar8_t fuse-cxa-atexit "},
    {{EFFECT_BEHAVIOUR, FAMILY_UNKNOWN, LANGUAGE_CXX},
     " std=c++* std=gnu++* fthreadsafe-statics fcheck-new foperator-names felide-constructors"
     " fimplicit-templates fimplicit-inline-templates fcoroutines* fconcepts* ftemplate-depth*"
     " fconstexpr-* fstrict-enums faccess-control fenforce-eh-specs fext-numeric-literals "},
    {{EFFECT_DIAGNOSTICS, FAMILY_GCC, LANGUAGE_C},
     " Wold-style-declaration Wjump-misses-init Wmissing-parameter-type"
     " Woverride-init-side-effects Wdiscarded-qualifiers Wdiscarded-array-qualifiers"
     " Wunsuffixed-float-constants Wtraditional* Wdesignated-init "},
    {{EFFECT_DIAGNOSTICS, FAMILY_UNKNOWN, LANGUAGE_C},
     " Wstrict-prototypes Wmissing-prototypes Wdeclaration-after-statement"
     " Wold-style-definition Wnested-externs Wimplicit-function-declaration Wimplicit-int"
     " Wpointer-sign Wbad-function-cast Wint-conversion Wincompatible-pointer-types Wc++-compat "},
    {{EFFECT_BEHAVIOUR, FAMILY_UNKNOWN, LANGUAGE_C},
     " std=c* std=gnu* std=iso9899* fgnu89-inline "},

    /* Any other -W flag is a diagnostic too. These are listed to tell whose they are. */
    {{EFFECT_DIAGNOSTICS, FAMILY_GCC, 0},
     " Wimplicit-fallthrough=* Wshadow=* Wcast-align=* Warray-bounds=* Wstringop-*"
     " Wformat-truncation Wformat-overflow Wformat-signedness Wmaybe-uninitialized Wlogical-op"
     " Wduplicated-* Wtrampolines Wsuggest-attribute Wclobbered Wrestrict Walloc-zero"
     " Walloc-size* Wstack-usage Wunsafe-loop-optimizations Waggressive-loop-optimizations"
     " Wpacked-not-aligned Wzero-length-bounds Wuse-after-free Wdangling-pointer"
     " Wnonnull-compare Wattribute-alias Wmissing-attributes Wbidi-chars Wshift-overflow=*"
     " Wunused-const-variable=* Wunused-but-set-parameter=* Warith-conversion Wsync-nand"
     " Wlto-type-mismatch Wmissing-profile Wcoverage-mismatch Wnormalized Wbool-compare"
     " Wbuiltin-declaration-mismatch Wmemset-elt-size Wmultistatement-macros Wreturn-local-addr"
     " Wenum-int-mismatch Wanalyzer-* Wvla-larger-than Wvla-parameter Wcomplain-wrong-lang"
     " Wflex-array-member-not-at-end fanalyzer* fmax-errors fdiagnostics-urls"
     " fdiagnostics-plain-output fdiagnostics-show-caret fdiagnostics-path-format"
     " fdiagnostics-generate-patch ftrack-macro-expansion "},
    {{EFFECT_DIAGNOSTICS, FAMILY_CLANG, 0},
     " Weverything Wmost Wcovered-switch-default Wstring-conversion Wunguarded-availability*"
     " Wc++98-compat* Wgnu* Wdocumentation* Wthread-safety* Wshorten-64-to-32 Wnewline-eof"
     " Wconditional-uninitialized Wsometimes-uninitialized Wheader-hygiene Wloop-analysis"
     " Wrange-loop-analysis Wself-assign Wshadow-all Wshadow-field* Wunreachable-code-*"
     " Wunused-private-field Wunused-lambda-capture Wunused-member-function"
     " Wunused-command-line-argument Wunknown-warning-option Wignored-optimization-argument"
     " Winconsistent-missing-* Wmissing-variable-declarations Wnullability*"
     " Wnullable-to-nonnull-conversion Wnested-anon-types Wcompound-token-split*"
     " Wextra-semi-stmt Wexit-time-destructors Wglobal-constructors Wweak-vtables"
     " Wliteral-conversion Wconstant-conversion Wbool-conversion Wassign-enum Wformat-pedantic"
     " Wover-aligned Wpass-failed Wreserved-* Wstatic-in-inline Wtautological-constant-*"
     " Wtautological-overlap-compare Wunneeded-internal-declaration Wused-but-marked-unused"
     " Wzero-length-array Wc99-extensions Wc11-extensions Wc99-designator"
     " Wdeprecated-non-prototype Wimplicit-int-conversion Wimplicit-float-conversion"
     " Wcast-function-type-strict Qunused-arguments Rpass* fcolor-diagnostics"
     " fansi-escape-codes fcaret-diagnostics ferror-limit fmacro-backtrace-limit"
     " fspell-checking fshow-source-location fcrash-diagnostics fdiagnostics-absolute-paths"
     " fdiagnostics-fixit-info fdiagnostics-print-source-range-info fdiagnostics-show-category"
     " fdiagnostics-show-note-include-stack "},
    {{EFFECT_DIAGNOSTICS, FAMILY_UNKNOWN, 0},
     " fdiagnostics-* fmessage-length fshow-column pedantic pedantic-errors "},
    {{EFFECT_DEBUG_FORMAT, FAMILY_GCC, 0},
     " fvar-tracking* gstatement-frontiers gvariable-location-views ginline-points"
     " ginternal-reset-location-views gas-loc-support gas-locview-support gdescribe-dies"
     " femit-struct-debug-* femit-class-debug-always fmerge-debug-strings"
     " feliminate-unused-debug-symbols gstabs* "},
    {{EFFECT_DEBUG_FORMAT, FAMILY_CLANG, 0},
     " gline-tables-only gline-directives-only gmlt glldb gsce gfull gused gembed-source"
     " gsimple-template-names grecord-command-line gdwarf-aranges fstandalone-debug"
     " flimit-debug-info fdebug-macro fdebug-default-version fdebug-info-for-profiling"
     " fsplit-dwarf-inlining "},
    {{EFFECT_DEBUG_FORMAT, FAMILY_UNKNOWN, 0},
     " g g0 g1 g2 g3 ggdb* gdwarf* gz gstrict-dwarf gcolumn-info gpubnames ggnu-pubnames"
     " grecord-gcc-switches frecord-gcc-switches fdebug-types-section"
     " feliminate-unused-debug-types "},
    {{EFFECT_BEHAVIOUR, FAMILY_GCC, 0},
     " ftree-parallelize-loops floop-parallelize-all fallow-store-data-races flifetime-dse"
     " faggressive-loop-optimizations ftoplevel-reorder fipa-strict-aliasing"
     " fisolate-erroneous-paths-* fgnu-unique fwhole-program fcanon-prefix-map "},
    {{EFFECT_TUNING, FAMILY_GCC, 0},
     " fipa-* ftree-* fgraphite* floop-* fgcse* fsched* fselective-scheduling* fsel-sched-*"
     " fmodulo-sched* fira-* flra-remat fdevirtualize* fcse-* frerun-cse-after-loop"
     " fexpensive-optimizations fcaller-saves fcrossjumping fcode-hoisting fcprop-registers"
     " fcombine-stack-adjustments fcompare-elim fdce fdse fearly-inlining fpartial-inlining"
     " findirect-inlining finline-limit* finline-small-functions finline-functions-called-once"
     " fforward-propagate fguess-branch-probability fif-conversion* fivopts"
     " flive-range-shrinkage fmove-loop-* fpeel-loops fpeephole* fpredictive-commoning"
     " fprefetch-loop-arrays free frename-registers freorder-blocks* freorder-functions"
     " fshrink-wrap* fsplit-ivs-in-unroller fsplit-loops fsplit-paths fsplit-wide-types* fssa-*"
     " fstore-merging fstrength-reduce fthread-jumps ftracer funroll-all-loops funswitch-loops"
     " fvect-cost-model fsimd-cost-model fversion-loops-for-strides fweb fbranch-count-reg"
     " fauto-inc-dec fdefer-pop foptimize-strlen falign-jumps falign-labels"
     " flimit-function-alignment fprofile-correction fprofile-partial-training"
     " fprofile-reorder-functions maccumulate-outgoing-args mavx256-split-unaligned-*"
     " minline-stringops-dynamically mstringop-strategy mtune-ctrl -param=max-* -param=inline-*"
     " -param=large-* -param=early-inlining-insns -param=ipa-* -param=vect-* -param=ggc-*"
     " -param=lto-* -param=l2-cache-size "},
    {{EFFECT_TUNING, FAMILY_CLANG, 0},
     " fvectorize fslp-vectorize finline-hint-functions freroll-loops"
     " fexperimental-new-pass-manager flegacy-pass-manager fsplit-machine-functions"
     " fglobal-isel faddrsig "},
    {{EFFECT_TUNING, FAMILY_UNKNOWN, 0},
     " mtune mprefer-vector-width funroll-loops finline-functions falign-loops "},

    /* Common flags that stay. Being listed, they are asked about once, and need no watching. */
    {{EFFECT_ABI, FAMILY_UNKNOWN, 0},
     " fPIC fpic fPIE fpie fplt fcommon fvisibility fexceptions fsemantic-interposition"
     " fshort-enums fshort-wchar fpack-struct fsigned-char funsigned-char ftls-model"
     " fasynchronous-unwind-tables funwind-tables march mcpu mcmodel mtls-dialect mfloat-abi"
     " mfpu mred-zone msse* mssse3 mavx* mfma mf16c mbmi* mpopcnt mpclmul maes mcx16 "},
    {{EFFECT_BEHAVIOUR, FAMILY_UNKNOWN, 0},
     " O O0 O1 O2 O3 Os Og Oz fwrapv fstrict-aliasing fstrict-overflow"
     " fdelete-null-pointer-checks fbuiltin* ffreestanding finline fomit-frame-pointer"
     " momit-leaf-frame-pointer ffunction-sections fdata-sections falign-functions"
     " fmerge-constants fmerge-all-constants foptimize-sibling-calls fopenmp fopenmp-simd"
     " fms-extensions fpermissive fident "},
    /* clang-format on */
};

/* Turning these passes off keeps a memcpy from calling itself, or keeps code that can be patched.
 */
static const char behaviour_when_negated[] =
    " ftree-loop-distribute-patterns ftree-loop-distribution fipa-ra fipa-icf* fdse ftree-dse"
    " ftree-vrp ftree-switch-conversion ";

static bool is_listed(const char *names, const char *name) {
    char start[] = {' ', name[0], name[1], '\0'};
    if (!name[1])
        start[2] = ' ';
    for (const char *at = names; (at = strstr(at, start));) {
        const char *rest = name;
        for (at++; *at != ' ' && *at == *rest; at++)
            rest++;
        if (*at == '*' || (*at == ' ' && (!*rest || *rest == '=')))
            return true;
    }
    return false;
}

/* Whether it is a flag that a compiler could be asked about, with an empty file. */
static bool is_askable(const Argument *argument) {
    const char *text = argument->text;
    Role role = argument->option.role;
    if (role != ROLE_OTHER && role != ROLE_UNKNOWN && role != ROLE_UNMODELLED)
        return false;
    if (argument->option.span == 2)
        return text_among(text, (const char *const[]){"-Xclang", "-mllvm", "--param", NULL});
    /* -Wa, and -Wp, carry options for other programs. */
    if (text[1] == 'W' && text[2] && text[3] == ',')
        return false;
    return (strchr("WfgmOQR", text[1]) && !lto_is_flag(text)) || text_after(text, "-std=") ||
           text_after(text, "-pedantic") || text_after(text, "--param=");
}

/* The name as the groups have it: "Wformat" for -Wno-error=format. */
static const char *listed_name(Arena *arena, const Argument *argument, bool *negated) {
    const char *name = argument->text + 1;
    if (argument->option.span == 2)
        return text_concat(arena, text_concat(arena, name, "="), argument->option.value);
    const char *rest = text_after(name + 1, "no-");
    *negated = rest;
    rest = rest ? rest : name + 1;
    if (name[0] == 'W' && text_after(rest, "error="))
        rest += strlen("error=");
    return rest == name + 1 ? name : text_concat(arena, (const char[]){name[0], '\0'}, rest);
}

FlagFacts flag_facts(Arena *arena, const Argument *argument) {
    if (argument->option.role == ROLE_TARGET && flag_names_specs(argument->text))
        return (FlagFacts){EFFECT_SPECS, FAMILY_GCC, 0};
    if (!is_askable(argument))
        return (FlagFacts){.effect = EFFECT_NOT_ASKED};
    bool negated = false;
    const char *name = listed_name(arena, argument, &negated);
    if (negated && is_listed(behaviour_when_negated, name))
        return (FlagFacts){EFFECT_BEHAVIOUR, FAMILY_GCC, 0};
    for (size_t i = 0; i < COUNT(groups); i++)
        if (is_listed(groups[i].names, name))
            return groups[i].facts;
    return (FlagFacts){.effect = name[0] == 'W' ? EFFECT_DIAGNOSTICS : EFFECT_UNKNOWN};
}

bool flag_names_specs(const char *word) {
    return text_after(word, "-specs") || text_after(word, "--specs");
}
