// The command line.
#include <CLI/CLI.hpp>
#include <cmath>
#include <random>

#include "cli/commands/commands.h"
#include "cli/terminal.h"
#include "targets/python/adapter_target.h"

namespace tiebreak {
namespace {

constexpr const char* kExamples = R"(Examples:
  tiebreak fuzz                                  the Highway kernels, for 60 s
  tiebreak fuzz --target my_adapter.py --time 10
  tiebreak fuzz --target onnxruntime --ops argmax,reduce_max --report report.html
  tiebreak replay --target libmine.so tiebreak-out
  tiebreak export --target torch --as python tiebreak-out/CASE.json

Exit status: 0 clean, 1 findings, 2 bad usage, unreadable input or too little tested.)";

// CLI::Range lets NaN through.
CLI::Validator NumberIn(double least, double most) {
  const auto check = [](const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
  };
  return (CLI::Validator(check, "") & CLI::Range(least, most)).description("");
}

class CommandParser {
 public:
  CommandParser() {
    app_.set_version_flag("--version", "tiebreak " TIEBREAK_VERSION);
    app_.require_subcommand(1);
    AddFuzz();
    AddReplayAndShrink();
    AddOthers();
    app_.footer(kExamples);
#if CLI11_VERSION_MAJOR > 2 || CLI11_VERSION_MINOR >= 6
    app_.get_formatter()->enable_footer_formatting(false);
#endif
  }

  int Run(int argc, char** argv) {
    try {
      if (argc > 1 && argv[1][0] != '-') Choose(argv[1], names_, "command");
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
    return status_;
  }

 private:
  template <class Action>
  CLI::App& Command(const char* name, const char* description, const Action& action) {
    names_.emplace_back(name);
    return *app_.add_subcommand(name, description)->callback([this, action] {
      status_ = action();
    });
  }

  void AddTarget(CLI::App& command, bool several) {
    command
        .add_option(
            "--target", target_.targets,
            Cat("By default ", DefaultTarget(),
                "; one of highway, highway:ISA, highway:threads, reference, ",
                Join(BuiltInAdapters()), ", a plug-in .so, an adapter .py or FILE.py::KERNEL",
                several ? "; may be repeated" : ""))
        ->type_name("T")
        ->expected(1)
        ->multi_option_policy(several ? CLI::MultiOptionPolicy::TakeAll
                                      : CLI::MultiOptionPolicy::Throw)
        ->allow_extra_args(false);
    command
        .add_option("--profile", target_.profile,
                    "A built-in profile or a .json file; by default the target's own")
        ->type_name("P");
    command.add_option("--python", target_.python, "The interpreter that runs an adapter")
        ->type_name("EXE");
    command.add_option("--option", target_.options, "Passed to an adapter's configure()")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    command
        .add_option("--timeout", target_.timeout,
                    "For one small case; by default 3, or up to 30 if the target compiles")
        ->type_name("SECONDS")
        ->check(kPositive);
    command.add_option("--launcher", target_.launcher)->group("");
  }

  void AddOutput(CLI::App& command) {
    command.add_option("--out", output_.out, "Where failing cases are saved")
        ->type_name("DIR")
        ->capture_default_str();
    command
        .add_option("--report", output_.reports,
                    "A .json, .xml (JUnit) or .html file; may be repeated")
        ->type_name("FILE")
        ->allow_extra_args(false);
  }

  CLI::Option* AddKnown(CLI::App& command) {
    command
        .add_option("--kernel", output_.kernel,
                    "Whose entries of the --known file apply; by default the target's file name")
        ->type_name("NAME");
    return command.add_option("--known", output_.known, "Findings listed here do not fail the run")
        ->type_name("FILE");
  }

  void AddFuzz() {
    CLI::App& fuzz = Command("fuzz", "Sweep and fuzz a target against the reference", [this] {
      return FuzzCommand(target_, output_, FinishedSettings(), {NamedOps(), min_compared_});
    });
    AddTarget(fuzz, true);
    settings_.seed = std::random_device()();
    fuzz.add_option("--ops", ops_, "Only these operators")->type_name("A,B")->delimiter(',');
    fuzz.add_option("--time", settings_.seconds, "By default 60, unless --cases or --plan is given")
        ->type_name("SECONDS")
        ->check(kPositive);
    fuzz.add_option("--cases", settings_.cases,
                    "Stop once this many are compared; alone, it makes a run repeatable")
        ->type_name("N")
        ->check(kPositive);
    fuzz.add_flag("--plan", whole_plan_, "Run until the plan is complete, or else exit with 2")
        ->excludes("--time")
        ->excludes("--cases");
    fuzz.add_option("--min-compared", min_compared_, "Exit with 2 if fewer cases were compared")
        ->type_name("N")
        ->check(kPositive);
    fuzz.add_option("--seed", settings_.seed, "By default a random one")->type_name("N");
    fuzz.add_option("--max-elements", settings_.max_elements, "In any one tensor")
        ->type_name("N")
        ->check(kPositive);
    fuzz.add_option("--jobs", settings_.jobs, "Worker processes")
        ->type_name("N")
        ->check(CLI::Range(1, 256).description(""));
    fuzz.add_option("--corpus", settings_.corpus,
                    "A folder in which libFuzzer's inputs carry over between runs")
        ->type_name("DIR");
    fuzz.add_option("--sweep", settings_.sweep_share,
                    "The share of the plan and the sweep, from 0 to 1")
        ->type_name("SHARE")
        ->capture_default_str()
        ->check(NumberIn(0, 1));
    fuzz.add_option("--shard", shard_, "Take only this part of the sweep, counting from 1")
        ->type_name("I/N")
        ->delimiter('/');
    fuzz.add_flag("--huge", settings_.huge, "Also go past 2^31 and 2^32 bytes; needs about 20 GB");
    AddOutput(fuzz);
    fuzz.add_flag("--accept", output_.accept,
                  "Add this run's findings to the --known file, and drop those fixed")
        ->needs(AddKnown(fuzz));
  }

  void AddReplayAndShrink() {
    CLI::App& replay = Command("replay", "Run case files, raw fuzzer inputs and ONNX test folders",
                               [this] { return ReplayCommand(target_, output_, paths_); });
    replay.add_option("path", paths_, "Files and folders")->type_name("PATH")->required();
    AddTarget(replay, true);
    AddOutput(replay);
    AddKnown(replay);

    CLI::App& shrink = Command("shrink", "Make a failing case as small as it can be", [this] {
      return ShrinkCommand(target_, output_, path_, shrink_seconds_);
    });
    AddCase(shrink);
    shrink.add_option("--time", shrink_seconds_, "The most to spend")
        ->type_name("SECONDS")
        ->capture_default_str()
        ->check(kPositive);
    AddOutput(shrink);
  }

  void AddOthers() {
    CLI::App& exporter = Command("export", "Write a case as a test, a reproducer or an issue",
                                 [this] { return ExportCommand(target_, path_, export_); });
    AddCase(exporter);
    exporter.add_option("--as", export_.form, "The form")
        ->required()
        ->check(CLI::IsMember({"python", "pytest", "cpp", "onnx", "issue"}));
    exporter
        .add_option("--out", export_.out,
                    "A file, or for onnx a folder; by default code goes to standard output")
        ->type_name("PATH");
    exporter.add_flag("--force", export_.force, "Replace what is at --out");

    CLI::App& keep = Command("keep", "Turn a finding or a raw input into a named regression case",
                             [this] { return KeepCommand(target_, path_, destination_, why_); });
    AddCase(keep);
    keep.add_option("destination", destination_, "The new case file")
        ->type_name("FILE")
        ->required();
    keep.add_option("--why", why_, "The reason that the case exists")->required();

    AddTarget(Command("probe", "Show what a target does where systems differ",
                      [this] { return ProbeCommand(target_); }),
              false);

    CLI::App& profiles = Command("profiles", "Show what each system promises",
                                 [this] { return ProfilesCommand(profiles_, markdown_); });
    profiles.add_option("name", profiles_, "Built-in profiles or .json files to show in full");
    profiles.add_flag("--markdown", markdown_, "The tables in Markdown");
  }

  void AddCase(CLI::App& command) {
    command.add_option("case", path_, "A case file or a raw fuzzer input")
        ->type_name("FILE")
        ->required();
    AddTarget(command, false);
  }

  Ops NamedOps() const {
    Ops ops;
    for (const std::string& op : ops_) ops.Add(Parse<Op>(CLI::detail::trim_copy(op), "operator"));
    return ops;
  }

  RunSettings FinishedSettings() const {
    RunSettings settings = settings_;
    if (!settings.bounded() && !whole_plan_) settings.seconds = 60;
    if (!ops_.empty()) settings.ops = NamedOps();
    const auto [part, parts] = shard_;
    RequireInput(part >= 1 && part <= parts, "--shard takes I/N, with I from 1 to N");
    settings.shard = part - 1;
    settings.shards = parts;
    if (settings.huge && settings.max_elements == kDefaultMaxElements)
      settings.max_elements = kMaxTensorBytes;
    return settings;
  }

  static inline const CLI::Validator kPositive = NumberIn(1e-3, 1e18);

  CLI::App app_{"Finds wrong answers in argmax, gather, scatter and other tensor index operators.",
                "tiebreak"};
  std::vector<std::string_view> names_;
  int status_ = 0;
  TargetFlags target_;
  OutputFlags output_;
  ExportFlags export_;
  RunSettings settings_;
  std::vector<std::string> ops_;
  std::pair<int, int> shard_{1, 1};
  int64_t min_compared_ = 0;
  bool whole_plan_ = false;
  std::vector<Path> paths_;
  Path path_;
  Path destination_;
  double shrink_seconds_ = 60;
  std::string why_;
  std::vector<std::string> profiles_;
  bool markdown_ = false;
};

}  // namespace
}  // namespace tiebreak

int main(int argc, char** argv) {
  try {
    return tiebreak::CommandParser().Run(argc, argv);
  } catch (const std::bad_alloc&) {
    tiebreak::Complain("out of memory");
  } catch (const std::exception& error) {
    tiebreak::Complain(error.what());
  }
  return 2;
}
