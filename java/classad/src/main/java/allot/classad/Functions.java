package allot.classad;

import static allot.classad.Value.ERROR;

/** Finds a built-in function by its lower-case name. */
final class Functions {
  private Functions() {}

  static Value call(String name, Arguments args) {
    return switch (name) {
      case "ifthenelse" -> ifThenElse(args);
      case "time" -> args.count() == 0 ? Value.of(args.evaluation.now) : ERROR;
      case "isundefined" -> hasType(args, "undefined");
      case "iserror" -> hasType(args, "error");
      case "isstring" -> hasType(args, "string");
      case "isinteger" -> hasType(args, "integer");
      case "isreal" -> hasType(args, "real");
      case "isboolean" -> hasType(args, "boolean");
      case "islist" -> hasType(args, "list");
      case "isclassad" -> hasType(args, "ad");
      case "isabstime" -> hasType(args, "abstime");
      case "isreltime" -> hasType(args, "reltime");
      case "int" -> NumberFunctions.toInteger(args.only());
      case "real" -> NumberFunctions.toReal(args.only());
      case "bool" -> NumberFunctions.toBoolean(args.only());
      case "floor", "ceiling", "ceil", "round" -> NumberFunctions.round(name, args.only());
      case "pow" -> NumberFunctions.pow(args);
      case "quantize" -> NumberFunctions.quantize(args);
      case "random" -> NumberFunctions.random(args);
      case "min", "max", "sum", "avg" -> NumberFunctions.aggregate(name, args);
      default -> ERROR;
    };
  }

  private static Value ifThenElse(Arguments args) {
    Value condition = args.count() == 3 ? Operators.truth(args.get(0)) : ERROR;
    return condition instanceof Value.Bool holds ? args.get(holds.value() ? 1 : 2) : condition;
  }

  private static Value hasType(Arguments args, String type) {
    return args.count() == 1 ? Value.of(args.get(0).typeName().equals(type)) : ERROR;
  }
}
