<?php
namespace VendorLogin;

defined( 'ABSPATH' ) || exit;
?>
<!DOCTYPE html>
<html <?php language_attributes(); ?>>
<head>
	<meta charset="<?php bloginfo( 'charset' ); ?>">
	<meta name="viewport" content="width=device-width, initial-scale=1">
	<meta name="robots" content="noindex">
	<title><?php echo esc_html( heading() ); ?></title>
	<link rel="icon" href="data:,">
	<?php wp_styles()->do_items( 'vendor-login' ); ?>
</head>
<body class="vendor-login-page">
	<main>
		<h1><a href="<?php echo esc_url( home_url( '/' ) ); ?>"><?php bloginfo( 'name' ); ?></a></h1>
		<?php echo render_form(); // Escaped in its template. ?>
	</main>
</body>
</html>
