# Shows Doxygen a public header as one page, below that of its folder in topics.dox. Lines keep their numbers.

FNR == 1 {
  header = FILENAME
  sub(/.*include\/clvox\//, "", header)
  sub(/\/classes\//, "/", header)  # Their users include the header of the same name above.
  sub(/bias_classes/, "bias", header)  # The same goes for these, metric_classes and field_classes.
  sub(/_classes/, "s", header)
  folder = header
  if (!sub(/\/.*/, "", folder)) folder = "general"
  page = header
  sub(/\.hpp$/, "", page)
  gsub(/\//, "_", page)
}

# In a comment, <clvox/random.cl> and local<T> are no HTML, and #define is no link. Code in backquotes stays as it is.
function escaped(text,    parts, count, i, result) {
  count = split(text, parts, "`")
  for (i = 1; i <= count; ++i) {
    if (i % 2 == 1) gsub(/[<>#]/, "\\\\&", parts[i])
    result = result (i > 1 ? "`" : "") parts[i]
  }
  return result
}

# The plain comment before the namespace is the page's introduction.
/^\/\/( |$)/ && !inside { introduction = introduction (length($0) > 2 ? escaped(substr($0, 3)) : "<p>") }
/^namespace clvox(_itk)? \{/ {
  inside = 1
  if (introduction != "") introduction = "@details " introduction
  print $0 " /** @addtogroup " page " clvox/" header "\\ilinebr @ingroup " folder "\\ilinebr " introduction " @{ */"
  next
}
/^\}  \/\/ namespace clvox(_itk)?$/ { print "/** @} */ }"; next }

match($0, /\/\/\/<? /) { $0 = substr($0, 1, RSTART + RLENGTH - 1) escaped(substr($0, RSTART + RLENGTH)) }

# A drop-in class has no comment, since all that it has is ITK's.
/^template <class\.\.\. T>$/ && previous !~ /^\/\/\// { $0 = "/** ITK's class of this name, on the device. See also DeviceFilter. */ " $0 }

# Only these two are for users to derive from.
page !~ /custom_filter|linear_operator/ { sub(/^ protected:/, " private:") }

{ previous = $0; print }
