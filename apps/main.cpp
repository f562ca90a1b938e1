// The command line of `pinion`. What each subcommand does is in commands/.

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <new>
#include <system_error>

#include "commands/commands.hpp"
#include "usage_error.hpp"

namespace pinion::app {
namespace {

constexpr int failed = 1;
constexpr int wrong_usage = 2;

using Words = std::vector<std::string>;

/// Has `take` read the value of an option.
CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& placeholder,
                       const std::string& help, const std::function<void(const std::string&)>& take) {
  return command.add_option_function<std::string>(name, take, help)->type_name(placeholder);
}

template <class Path>
CLI::Option* add_path(CLI::App& command, const std::string& name, Path& path, const std::string& help) {
  // The name of a positional argument is its own placeholder.
  return add_value(command, name, name.starts_with("--") ? "FILE" : "", help,
                   [&path, name](const std::string& text) {
                     if (text.empty()) throw UsageError(name + ": expected the name of a file, got ''");
                     path = text;
                   });
}

template <class Count>
CLI::Option* add_count(CLI::App& command, const std::string& name, Count& count, std::int64_t least,
                       const std::string& help) {
  return add_value(command, name, "N", help, [&count, name, least](const std::string& text) {
    count = parse_count(name, text, least);
  });
}

void add_device(CLI::App& command, std::string& device) {
  command
      .add_option("--device", device,
                  "default, cpu, gpu, accelerator, an index or part of a name (default: PINION_DEVICE)")
      ->type_name("DEVICE");
}

CLI::Option* add_every(CLI::App& command, std::optional<std::int64_t>& every) {
  return add_count(command, "--every", every, 1, "Also save at each multiple of N steps");
}

void add_trust(CLI::App& command, bool& trust) {
  command.add_flag("--trust", trust,
                   "Build the OpenCL C in the file, which can run any code (RestoreOptions::trust_source)");
}

void add_tune(CLI::App& command, Tuning& tuning) {
  add_value(command, "--tune", "SECONDS",
            "Time other schedules first, for this long; 0 switches all tuning off",
            [&](const std::string& text) { tuning = parse_seconds("--tune", text); });
}

void add_model_options(CLI::App& command, ModelRequest& model, std::int64_t& steps) {
  add_value(command, "--size", "N|[LAYERSx]ROWSxCOLUMNS",
            "The grid (default: the input's, else the model's own)",
            [&](const std::string& text) { model.size = text; });
  add_count(command, "--steps", steps, 0, "How many steps to run (default: 1000)");
  add_path(command, "--input", model.input, "A .png or .npy file with the initial field");
  const auto take_settings = [&](const Words& words) {
    for (const std::string& word : words) model.settings.push_back(parse_setting(word));
  };
  command.add_option_function<Words>("--set", take_settings, "Change a parameter; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void add_devices(CLI::App& pinion, std::string& device) {
  CLI::App& command = *pinion.add_subcommand("devices", "List the OpenCL devices, and say which is chosen");
  add_device(command, device);
  command.callback([&] { show_devices(device); });
}

void add_run(CLI::App& pinion, RunRequest& request, std::string& device) {
  CLI::App& command = *pinion.add_subcommand("run", "Run a model from step 0");
  command.add_option("MODEL", request.model.name, model_names())->required()->type_name("");
  add_model_options(command, request.model, request.steps);
  CLI::Option* checkpoint =
      add_path(command, "--checkpoint", request.saving.checkpoint, "Save here at the end");
  add_every(command, request.saving.every)->needs(checkpoint);
  command.add_flag("--overwrite", request.overwrite, "Replace a checkpoint that exists");
  add_tune(command, request.tuning);
  command.add_flag("--explain", request.explain, "Print the kernels and the memory needed");
  add_path(command, "--dot", request.dot, "Write the graph for Graphviz");
  add_device(command, device);
  command.callback([&] { run_model(request, device); });
}

void add_resume(CLI::App& pinion, ResumeRequest& request, std::string& device) {
  CLI::App& command = *pinion.add_subcommand("resume", "Continue a checkpoint, and save back to it");
  add_path(command, "FILE", request.file, "The checkpoint")->required();
  add_count(command, "--until", request.until, 0, "The step to stop at, counted from step 0")->required();
  add_every(command, request.every);
  add_tune(command, request.tuning);
  add_trust(command, request.trust);
  add_device(command, device);
  command.callback([&] { resume_run(request, device); });
}

void add_profile(CLI::App& pinion, ProfileRequest& request, std::string& device) {
  CLI::App& command =
      *pinion.add_subcommand("profile", "Time each kernel of a model or a checkpoint; saves no state");
  command.add_option("MODEL", request.model.name, model_names() + "; or a checkpoint")
      ->required()
      ->type_name("");
  add_model_options(command, request.model, request.steps);
  add_path(command, "--trace", request.trace, "Write the launches as a Chrome trace");
  add_tune(command, request.tuning);
  add_trust(command, request.trust);
  add_device(command, device);
  command.callback([&] { profile_run(request, device); });
}

void add_inspect(CLI::App& pinion, std::filesystem::path& file) {
  CLI::App& command = *pinion.add_subcommand("inspect", "Describe a checkpoint; needs no OpenCL device");
  add_path(command, "FILE", file, "The checkpoint")->required();
  command.callback([&] { inspect_checkpoint(file); });
}

void add_export(CLI::App& pinion, ExportRequest& request, std::string& device) {
  CLI::App& command = *pinion.add_subcommand("export", "Write a field of a checkpoint as .npy or .png");
  add_path(command, "FILE", request.file, "The checkpoint")->required();
  command.add_option("FIELD", request.field, "A state, parameter or probe")->required()->type_name("");
  add_path(command, "OUT", request.output, "A name that ends in .npy or .png")->required();
  using Pair = std::pair<std::string, std::string>;
  command
      .add_option_function<Pair>(
          "--range", [&](const Pair& ends) { request.range = parse_range(ends.first, ends.second); },
          "The values for black and white (default: the least and the greatest)")
      ->type_name("LOW HIGH");
  add_count(command, "--layer", request.layer, 0,
            "The layer of a 3-D field to show (default: the middle one)");
  add_trust(command, request.trust);
  add_device(command, device);
  command.callback([&] { export_field(request, device); });
}

void run_command_line(int count, char** words) {
  std::string device;
  RunRequest run;
  ResumeRequest resume;
  ProfileRequest profiled;
  std::filesystem::path inspected;
  ExportRequest exported;

  CLI::App pinion("Runs dataflow models on OpenCL devices, and saves, resumes and exports them.", "pinion");
  pinion.set_version_flag("--version", "pinion " PINION_VERSION);
  // With a minimum of one, CLI11 would not name a misspelt subcommand.
  pinion.require_subcommand(0, 1);
  add_device(pinion, device);
  add_devices(pinion, device);
  add_run(pinion, run, device);
  add_resume(pinion, resume, device);
  add_profile(pinion, profiled, device);
  add_inspect(pinion, inspected);
  add_export(pinion, exported, device);
  try {
    pinion.parse(count, words);
    if (pinion.get_subcommands().empty())
      throw UsageError("expected devices, run, resume, profile, inspect or export");
  } catch (const CLI::Success& help) {
    pinion.exit(help);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

int report(int status, const char* message) {
  std::fflush(stdout);  // In a log of both streams, the error comes last.
  std::fprintf(stderr, "pinion: %s\n%s", message,
               status == wrong_usage ? "Add --help to see the usage.\n" : "");
  return status;
}

}  // namespace
}  // namespace pinion::app

int main(int count, char** words) {
  using namespace pinion::app;
  try {
    run_command_line(count, words);
    return 0;
  } catch (const UsageError& error) {
    return report(wrong_usage, error.what());
  } catch (const std::bad_alloc&) {
    return report(failed, "there is not enough memory on the host");
  } catch (const std::exception& error) {
    return report(failed, error.what());
  }
}
