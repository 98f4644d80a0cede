// A limit or an option as data: a number, a bool, a word, a range, or a list of those.
#ifndef TIEBREAK_VALUE_H_
#define TIEBREAK_VALUE_H_

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-*, readability-redundant-typename): this is C++17.
namespace tiebreak {
// Keeps these names apart from the library's own, which may be linked statically.
inline namespace api {

// It includes `last`.
struct Range {
  int64_t first;
  int64_t last;
  int64_t step = 1;
};

class Value {
 public:
  // An empty object.
  Value() = default;
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Value(Number number) : kind_(Kind::kLiteral), text_(Literal(number)) {}
  Value(std::string word) : kind_(Kind::kWord), text_(std::move(word)) {}
  Value(const char* word) : Value(std::string(word)) {}
  Value(Range range) {
    At("first") = range.first;
    At("last") = range.last;
    At("step") = range.step;
  }
  Value(std::initializer_list<Value> items) : kind_(Kind::kList), items_(items) {}
  // A vector or an array.
  template <class Items, class Item = typename Items::value_type,
            std::enable_if_t<!std::is_same_v<Item, char>, int> = 0>
  Value(const Items& items) : kind_(Kind::kList), items_(items.begin(), items.end()) {}

  // The member of an object, which is added if need be. Any other value becomes an empty object.
  Value& At(const std::string& key) {
    if (kind_ != Kind::kObject) *this = Value();
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (keys_[i] == key) return items_[i];
    }
    keys_.push_back(key);
    return items_.emplace_back();
  }
  bool Has(const std::string& key) const {
    bool found = false;
    for (const std::string& each : keys_) found = found || each == key;
    return found;
  }
  // Adds to a list. An empty object becomes one.
  void Append(Value item) {
    kind_ = Kind::kList;
    items_.push_back(std::move(item));
  }
  // Takes the members of another object. Those that this one has stay, unless `joined` says that
  // the two lists are to be joined.
  void Inherit(const Value& other, bool (*joined)(const std::string& key)) {
    for (size_t i = 0; i < other.keys_.size(); ++i) {
      const std::string& key = other.keys_[i];
      if (!Has(key)) {
        At(key) = other.items_[i];
      } else if (joined(key)) {
        for (const Value& item : other.items_[i].items_) At(key).Append(item);
      }
    }
  }

  // The form in which it crosses the C interface.
  std::string Json() const {
    if (kind_ == Kind::kLiteral) return text_;
    if (kind_ == Kind::kWord) return Quoted(text_);
    const bool object = kind_ == Kind::kObject;
    std::string json(1, object ? '{' : '[');
    for (size_t i = 0; i < items_.size(); ++i) {
      if (i > 0) json += ',';
      if (object) json += Quoted(keys_[i]) + ':';
      json += items_[i].Json();
    }
    return json + (object ? '}' : ']');
  }

 private:
  enum class Kind : uint8_t { kObject, kList, kWord, kLiteral };

  template <class Number>
  static std::string Literal(Number number) {
    if constexpr (std::is_same_v<Number, bool>) {
      return number ? "true" : "false";
    } else if constexpr (std::is_integral_v<Number>) {
      return std::to_string(number);
    } else {
      std::string text(32, '\0');
      text.resize(static_cast<size_t>(
          std::snprintf(text.data(), text.size(), "%.16e", static_cast<double>(number))));
      if (text.find('n') != std::string::npos) return Quoted(text);  // inf or nan
      // The locale may spell the point otherwise.
      const size_t point = text[0] == '-' ? 2 : 1;
      return text.replace(point, text.find_first_of("0123456789", point) - point, 1, '.');
    }
  }

  static std::string Quoted(const std::string& text) {
    std::string quoted(1, '"');
    for (const char c : text) {
      if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
        quoted.append("\\u00").append({"01234567"[c >> 4], "0123456789abcdef"[c & 15]});
      } else {
        quoted += c;
      }
    }
    return quoted + '"';
  }

  Kind kind_ = Kind::kObject;
  std::string text_;
  std::vector<std::string> keys_;
  std::vector<Value> items_;
};

}  // namespace api
}  // namespace tiebreak
// NOLINTEND(modernize-*, readability-redundant-typename)

#endif  // TIEBREAK_VALUE_H_
