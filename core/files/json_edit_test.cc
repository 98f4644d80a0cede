#include "core/files/json_edit.h"

#include "core/testing.h"

namespace tiebreak {
namespace {

constexpr std::string_view kList = R"(// Ours: [{
{"known": [
  {"a": "}],"}, // On the first.
  /* On the second, {. */
  {"b": [{}]} // The end.
]}
)";

}  // namespace

TEST_CASE("an item is added after the comment on the last one") {
  CHECK(WithItem(kList, {{"c", 1}}) == R"(// Ours: [{
{"known": [
  {"a": "}],"}, // On the first.
  /* On the second, {. */
  {"b": [{}]}, // The end.
    {"c": 1}
]}
)");
}

TEST_CASE("removing an item leaves valid text, and every comment") {
  for (const size_t position : {0, 1}) {
    const std::string edited = WithoutItem(kList, position);
    CHECK(ParseJson(edited)["known"] == Json::array({ParseJson(kList)["known"][1 - position]}));
    for (const char* comment : {"// Ours", "// On the first.", "/* On the second", "// The end."})
      CHECK_THAT(edited, ContainsSubstring(comment));
    CHECK(ParseJson(WithoutItem(edited, 0))["known"].empty());
  }
}

TEST_CASE("adding an item and removing it again changes no byte") {
  for (const std::string_view text : {kList, {"{\r\n  \"known\": [\r\n  ]\r\n}\r\n"}}) {
    const size_t count = ParseJson(text)["known"].size();
    CHECK(WithoutItem(WithItem(text, {{"c", 1}}), count) == text);
  }
}

}  // namespace tiebreak
