//! Objects and code objects: that they run, that LLVM's tools agree with them, and that the command
//! line handles them with care. The file tests compare the object of each of their files too.

use std::fs;
use std::path::Path;

use eggfold::amdgpu::simulator::{Program, SimulateError, Simulator};
use eggfold::amdgpu::{CodeObjectVersion, Compiled, Compiler, FileType, Os, Subtarget};
use eggfold::rule::RuleFilter;
use eggfold_file_tests::objects::describe;
use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use crate::support::{eggfold, launch_of, llvm, parse, read, zeros};

const CHIPS: [&str; 4] = ["gfx700", "gfx900", "gfx1030", "gfx1100"];
const BINARY: [FileType; 2] = [FileType::Relocatable, FileType::Loadable];
const LINKED: &str = "inputs/linked.ll";
const WITH_LINES: &str = "files/compile/source_lines.ll";
const EMPTY: &str = "define amdgpu_kernel void @f() {\n ret void\n}";

fn compiler(chip: &str, file_type: FileType) -> Compiler {
    let compiler = Compiler::new(Subtarget::new(chip).unwrap(), &RuleFilter::new()).unwrap();
    compiler.file_type(file_type).keep_assembly()
}

fn compile(source: &str, chip: &str, file_type: FileType) -> Compiled {
    compiler(chip, file_type).compile(&parse(source)).unwrap()
}

/// Runs `@f` on two work-items and one buffer.
fn simulate(program: &Program) -> Result<Json, SimulateError> {
    let launch = launch_of(2, 2, json!([zeros("u32", 2)]));
    let result = Simulator::new().step_limit(1000).run(program, &launch)?;
    Ok(serde_json::from_str(&result.to_json()).unwrap())
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn both_kinds_of_file_run_as_their_assembly_does() {
    for (chip, file_type) in CHIPS.into_iter().flat_map(|chip| BINARY.map(|it| (chip, it))) {
        let compiled = compile(&read(LINKED), chip, file_type);
        let result = simulate(&Program::from_object(compiled.bytes()).unwrap()).unwrap();
        assert_eq!(result["args"], json!([[65010, 65400]]), "{chip} {file_type:?}");
        assert_eq!(result, simulate(&Program::parse(&compiled.assembly).unwrap()).unwrap());
    }
}

#[test]
fn a_damaged_file_is_refused_or_run_without_a_panic() {
    let source = read(LINKED).replace(", align 8192", "");
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for (chip, file_type) in CHIPS.into_iter().zip(BINARY.into_iter().cycle()) {
        let whole = compile(&source, chip, file_type).bytes().to_vec();
        for length in (0..whole.len()).step_by(97) {
            assert!(Program::from_object(&whole[..length]).is_err(), "{length}");
        }
        for _ in 0..1000 {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..4) {
                let (byte, value) = (&mut bytes[random.usize(..whole.len())], random.u8(..));
                *byte = [value, *byte ^ 1 << (value % 8), 0xff][random.usize(..3)];
            }
            let result = Program::from_object(&bytes).map(|program| simulate(&program));
            refused += usize::from(!matches!(result, Ok(Ok(_))));
        }
    }
    assert!(refused > 400, "{refused}");
}

#[test]
fn what_a_loader_cannot_fill_in_is_refused_by_name() {
    let source = "@v = addrspace(1) global i32 1
                  @low = addrspace(1) global i32 ptrtoint (ptr addrspace(1) @v to i32)";
    let error = compiler("gfx900", FileType::Loadable).compile(&parse(source)).unwrap_err();
    assert!(error.message.contains("`v`") && error.message.contains("64 bits"), "{error}");
    assert!(compile(source, "gfx900", FileType::Relocatable).bytes().starts_with(b"\x7fELF"));
}

#[test]
fn a_fault_in_a_code_object_names_its_instruction() {
    let folder = tempfile::tempdir().unwrap();
    let [code, launch] = ["f.hsaco", "f.json"].map(|name| folder.path().join(name));
    let arguments = ["compile", "-", "-mcpu=gfx900", "-filetype", "hsaco", "-o", text(&code)];
    eggfold(&arguments, read(LINKED)).success();
    let run = |length| {
        let args = [zeros("u32", length)];
        let file = json!({"kernel": "f", "grid": [2, 1, 1], "workgroup": [2, 1, 1], "args": args});
        fs::write(&launch, file.to_string()).unwrap();
        eggfold(&["run", text(&code), "--launch", text(&launch)], "")
    };
    assert!(run(2).success().contains("[65010, 65400]"));
    let outcome = run(1);
    assert_eq!(outcome.status, 1);
    let has_place =
        outcome.stderr.contains("at f+0x") && outcome.stderr.contains("global_store_dword");
    assert!(has_place && outcome.stderr.contains("out of bounds"), "{}", outcome.stderr);
    fs::write(&code, "text").unwrap();
    assert!(run(2).stderr.contains("not an ELF file"));
}

#[test]
fn llcs_flags_work_or_are_refused_by_name() {
    let compile = |flags: &str| {
        let arguments: Vec<_> =
            ["compile", "-", "-mcpu", "gfx900"].into_iter().chain(flags.split(' ')).collect();
        eggfold(&arguments, EMPTY)
    };
    let plain = compile("-filetype=asm").success();
    for flags in [
        "-O1 -O3",
        "--O2 -j1",
        "-march=amdgcn -relocation-model=pic -mtriple amdgcn-amd-amdhsa",
        "-mattr -mad-mac-f32-bug -mattr=+dot1-insts --amdhsa-code-object-version=6",
    ] {
        assert_eq!(compile(flags).success(), plain, "{flags}");
    }
    assert!(compile("-amdhsa-code-object-version=4").success().contains("object_version 4"));
    for (flags, name) in [
        ("-O0", "-O"),
        ("-filetype=null", "--filetype"),
        ("-march=r600", "--march"),
        ("-amdhsa-code-object-version=3", "--amdhsa-code-object-version"),
        ("-global-isel", "--global-isel"),
        ("-opt-bisect-limit=1", "--opt-bisect-limit"),
        ("-filetype=obj -stop-after=select", "--stop-after"),
    ] {
        let outcome = compile(flags);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(name),
            "{flags}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn a_modules_flag_outweighs_the_option_for_the_version() {
    let compiler =
        compiler("gfx900", FileType::Loadable).code_object_version(CodeObjectVersion::V4);
    let flag =
        "\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}";
    let abi_version = |source: &str| compiler.compile(&parse(source)).unwrap().bytes()[8];
    assert_eq!([abi_version(EMPTY), abi_version(&format!("{EMPTY}{flag}"))], [2, 3]);
}

/// Opening this device gives one end of a new terminal.
#[test]
#[cfg(target_os = "linux")]
fn binary_output_to_a_terminal_is_refused() {
    let outcome =
        eggfold(&["compile", "-", "-mcpu=gfx900", "-filetype=obj", "-o", "/dev/ptmx"], EMPTY);
    assert!(outcome.status == 2 && outcome.stderr.contains("is a terminal"), "{}", outcome.stderr);
}

/// Has LLVM assemble some text into the file `object`.
fn assemble(assembly: &str, triple: &str, chip: &str, object: &Path) {
    let (triple, chip) = (format!("-triple=amdgcn-amd-{triple}"), format!("-mcpu={chip}"));
    llvm("llvm-mc", &[&triple, &chip, "-filetype=obj", "-o", text(object)], assembly).success();
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_chip_and_runtime_gets_the_object_that_llvm_makes() {
    let theirs = tempfile::NamedTempFile::new().unwrap();
    let module = parse(&read(LINKED));
    for chip in Subtarget::chips() {
        let mut compiler = compiler(chip, FileType::Relocatable);
        for (os, triple) in [(Os::Hsa, "amdhsa"), (Os::Pal, "amdpal")] {
            compiler = compiler.os(os);
            let compiled = compiler.compile(&module).unwrap();
            assemble(&compiled.assembly, triple, chip, theirs.path());
            assert_eq!(describe(compiled.bytes()), describe(&fs::read(&theirs).unwrap()), "{chip}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_code_object_has_what_the_linkers_has() {
    let folder = tempfile::tempdir().unwrap();
    let [object, ours, theirs] = ["o", "ours", "theirs"].map(|name| folder.path().join(name));
    // Addresses and orders are each linker's own choice, so only words that are not numbers count.
    let summary = |path: &Path, option: &str| {
        let outcome = llvm("llvm-readelf", &[option, text(path)], "");
        assert_eq!(outcome.stderr, "");
        let is_name =
            |word: &&str| !word.chars().take(2).any(|it| it.is_ascii_digit()) && word.len() > 4;
        let names =
            |line: &str| line.split_whitespace().filter(is_name).collect::<Vec<_>>().join(" ");
        let lines = outcome.stdout.lines().take_while(|line| !line.contains("Section to Segment"));
        let mut lines: Vec<_> = lines.map(names).collect();
        lines.sort();
        lines
    };
    for chip in CHIPS {
        let compiled = compile(&read(LINKED), chip, FileType::Loadable);
        fs::write(&ours, compiled.bytes()).unwrap();
        assemble(&compiled.assembly, "amdhsa", chip, &object);
        llvm("ld.lld", &["-shared", text(&object), "-o", text(&theirs)], "").success();
        for option in ["--dyn-syms", "--dynamic", "--relocs", "--segments", "--notes"] {
            assert_eq!(summary(&ours, option), summary(&theirs, option), "{chip} {option}");
        }
    }
}

#[test]
fn debug_information_changes_no_instruction() {
    let source = read(WITH_LINES);
    let is_debug = |line: &&str| line.starts_with('!') || line.contains("#dbg");
    let bare = |line: &str| match line.split_once("!dbg") {
        Some((code, _)) if line.ends_with('{') => format!("{code}{{\n"),
        Some((code, _)) => format!("{}\n", code.trim_end_matches([',', ' '])),
        None => format!("{line}\n"),
    };
    let stripped: String = source.lines().filter(|line| !is_debug(line)).map(bare).collect();
    for chip in CHIPS {
        let [with, without] = [&source, &stripped].map(|it| compile(it, chip, FileType::Loadable));
        let code = |it: &Compiled| {
            let is_instruction = |line: &&str| line.starts_with('\t') && !line.starts_with("\t.");
            it.assembly.lines().filter(is_instruction).collect::<Vec<_>>().join("\n")
        };
        assert_eq!(code(&with), code(&without), "{chip}");
        let has_table = |it: &Compiled| it.bytes().windows(11).any(|name| name == b".debug_line");
        assert_eq!([&with, &without].map(has_table), [true, false]);
    }
}

#[test]
fn nothing_else_may_have_the_name_of_a_section_of_debug_information() {
    for global in [
        "@.debug_info = addrspace(1) global i32 1",
        "@v = addrspace(1) global i32 1, section \".debug_line\"",
    ] {
        let module = parse(&format!("{global}\n{}", read(WITH_LINES)));
        let error = compiler("gfx900", FileType::Assembly).compile(&module).unwrap_err();
        assert!(error.message.contains(".debug_"), "{error}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvms_tools_find_the_source_lines() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (chip, file_type) in CHIPS.into_iter().zip(BINARY.into_iter().cycle()) {
        fs::write(&file, compile(&read(WITH_LINES), chip, file_type).bytes()).unwrap();
        llvm("llvm-dwarfdump", &["--verify", text(file.path())], "").success();
        if file_type == FileType::Loadable {
            let listing = llvm("llvm-objdump", &["-dl", text(file.path())], "").success();
            let (_, inlined) = listing.split_once("; /include/square.h:2\n").expect(&listing);
            assert!(inlined.split("\n;").next().unwrap().contains("v_mul_lo_u32"), "{listing}");
        }
    }
}

/// Functions of every kind in two sections. Their lines jump about in files with odd paths, and
/// each has from one to dozens of instructions.
fn with_scattered_lines(os: Os, random: &mut fastrand::Rng) -> String {
    let paths = ["k.cl", "/k.cl", "a/b/k.cl", "a/b/l.cl", "a//k.cl", "a/", "/", "./\u{e9} \\5C"];
    let mut source = "!llvm.dbg.cu = !{!0}
        !0 = distinct !DICompileUnit(file: !10, emissionKind: LineTablesOnly)\n"
        .to_owned();
    for (path, index) in paths.iter().zip(10..) {
        source += &format!("!{index} = !DIFile(filename: \"{path}\", directory: \"\")\n");
        source += &format!("!1{index} = distinct !DISubprogram(file: !{index}, line: {index})\n");
    }
    let entry = if os == Os::Hsa { "amdgpu_kernel" } else { "amdgpu_ps" };
    for index in 0..12 {
        let (kind, section) =
            (["", "weak", entry][index % 3], ["", "section \"cold\""][index / 2 % 2]);
        let (has_lines, mut line) = (index % 5 != 4, 1000);
        let own = if has_lines && index != 3 { "!dbg !112" } else { "" };
        source += &format!("define {kind} void @f{index}(i32 inreg %x) {section} {own} {{\n");
        for _ in 0..random.usize(..40) {
            line =
                (line + [random.i32(-7..11), random.i32(-300..300)][random.usize(..4) / 3]).max(1);
            let (column, scope) = (random.u32(..3) * 100, 110 + random.usize(..paths.len()));
            let place =
                format!(", !dbg !DILocation(line: {line}, column: {column}, scope: !{scope})");
            let place = if has_lines { &place } else { "" };
            let inst = format!("call void @llvm.amdgcn.s.sleep(i32 1){place}\n");
            source += &inst.repeat(random.usize(1..40));
        }
        source += "ret void\n}\n";
    }
    if os == Os::Pal {
        // The return of a shader with a result takes no instruction.
        source += "define amdgpu_vs float @last(float %x) !dbg !110 {
            ret float %x, !dbg !DILocation(line: 5, scope: !110)\n}\n";
    }
    source
}

#[test]
#[ignore = "needs LLVM 22"]
fn debug_information_is_what_the_assembler_makes_of_our_assembly() {
    let (theirs, mut random) =
        (tempfile::NamedTempFile::new().unwrap(), fastrand::Rng::with_seed(1));
    for (chip, os, triple) in [("gfx942", Os::Hsa, "amdhsa"), ("gfx1100", Os::Pal, "amdpal")] {
        let source = with_scattered_lines(os, &mut random);
        let compiler = compiler(chip, FileType::Relocatable).os(os);
        let compiled = compiler.compile(&parse(&source)).unwrap();
        assert!(compiled.assembly.matches(".loc").count() > 100);
        assemble(&compiled.assembly, triple, chip, theirs.path());
        assert_eq!(describe(compiled.bytes()), describe(&fs::read(&theirs).unwrap()), "{chip}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvms_own_files_run() {
    let folder = tempfile::tempdir().unwrap();
    let [object, linked] = ["o", "hsaco"].map(|name| folder.path().join(name));
    // The linker takes no distance to a symbol that another module may replace.
    let source = read(LINKED).replace("@counter = ", "@counter = protected ");
    for chip in CHIPS {
        let cpu = format!("-mcpu={chip}");
        let arguments = ["-mtriple=amdgcn-amd-amdhsa", &cpu, "-filetype=obj", "-o", text(&object)];
        llvm("llc", &arguments, &source).success();
        llvm("ld.lld", &["-shared", "--strip-all", text(&object), "-o", text(&linked)], "")
            .success();
        for path in [&object, &linked] {
            let program = Program::from_object(&fs::read(path).unwrap()).unwrap();
            assert_eq!(simulate(&program).unwrap()["args"], json!([[65010, 65400]]), "{chip}");
        }
    }
}
